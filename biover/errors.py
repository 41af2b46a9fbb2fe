"""Every error that biover raises on purpose. Each message names the cause and the fix."""

from collections.abc import Sequence


class BioverError(Exception):
    """The base of biover's errors."""


class InputError(BioverError):
    """A file, array, list or argument is missing, damaged, ambiguous or past a limit."""


class ConfigError(BioverError):
    """A config or trained system can't be assembled."""


class ModelError(BioverError):
    """A model file is unavailable or is not the expected one."""


class PluginError(BioverError):
    """A plugin failed, or broke its stage's contract."""


class TemplateError(BioverError):
    """A template was made by another system."""


class AcquisitionError(BioverError):
    """The input was readable, and holds no usable face."""


def suggest(word: str, choices: Sequence[str]) -> str:
    """Finish a message about a misspelt name."""
    import difflib

    closest = difflib.get_close_matches(word, choices, n=1)
    return (
        f"did you mean {closest[0]!r}?" if closest else f"choose from: {', '.join(sorted(choices)) or 'none'}"
    )
