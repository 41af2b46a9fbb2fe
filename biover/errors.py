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


def closest(word: str, choices: Sequence[str], cutoff: float = 0.6) -> str | None:
    """The choice that `word` is most likely a misspelling of, if any."""
    import difflib

    return next(iter(difflib.get_close_matches(word.lower(), choices, n=1, cutoff=cutoff)), None)


def suggest(word: str, choices: Sequence[str]) -> str:
    """Finish a message about a misspelt name."""
    guess = closest(word, choices)
    return f"did you mean {guess!r}?" if guess else f"choose from: {', '.join(sorted(choices)) or 'none'}"
