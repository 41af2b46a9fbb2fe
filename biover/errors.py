"""Every error that biover raises on purpose. Each message names the cause and the fix."""

from collections.abc import Sequence


class BioverError(Exception):
    """The base of biover's errors. Programs tell them apart by `code`, since the words may change."""

    code = "error"

    def __init__(self, *arguments: object, code: str | None = None) -> None:
        super().__init__(*arguments)
        if code:
            self.code = code


class InputError(BioverError):
    """A file, array, list or argument is missing, damaged, ambiguous or past a limit."""

    code = "bad_input"


class CameraError(InputError):
    """A live source can't be reached, or has stopped sending frames."""

    code = "camera_unavailable"


class ConfigError(BioverError):
    """A config or trained system can't be assembled."""

    code = "bad_config"


class ModelError(BioverError):
    """A model file is unavailable or is not the expected one."""

    code = "model_unavailable"


class PluginError(BioverError):
    """A plugin failed, or broke its stage's contract."""

    code = "plugin_failed"


class TemplateError(BioverError):
    """A template was made by another system."""

    code = "wrong_system"


class AcquisitionError(BioverError):
    """The input was readable, and holds no usable face."""

    code = "unusable_face"


def closest(word: str, choices: Sequence[str], cutoff: float = 0.6) -> str | None:
    """The choice that `word` is most likely a misspelling of, if any."""
    import difflib

    return next(iter(difflib.get_close_matches(word.lower(), choices, n=1, cutoff=cutoff)), None)


def suggest(word: str, choices: Sequence[str]) -> str:
    """Finish a message about a misspelt name."""
    guess = closest(word, choices)
    return f"did you mean {guess!r}?" if guess else f"choose from: {', '.join(sorted(choices)) or 'none'}"
