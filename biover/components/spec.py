"""A component as a config names it, and the one line that says what is wrong with a config."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from biover.components.stages import PIPELINE
from biover.errors import ConfigError, suggest

Model = TypeVar("Model", bound=BaseModel)

#: Where each key goes, for one that a slip of indentation has put elsewhere.
_PLACES = {
    **{info.place[0]: "at the top level" for info in PIPELINE.values()},
    **{info.place[1]: f"under {info.place[0]!r}" for info in PIPELINE.values() if info.place[1:]},
    "fmr": "under 'decide'",
    "use": "under a stage, unless this is a model's config for `biover train`",
}
_FORMS = {"preprocess": "{detect: {use: NAME}, align: {use: NAME}}", "decide": "{fmr: RATE, ...}"}
_REQUIRED = {info.place[0] for info in PIPELINE.values() if info.required}


class Text(str):
    """A string that knows the folder of its file, since only a component can tell that it is a path."""

    folder: Path


class Spec(BaseModel):
    """One component: its name, and its parameters beside it."""

    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True)
    use: str

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


def validate(model: type[Model], data: object, where: str, also: Sequence[str] = ()) -> Model:
    """Validate, or explain the first fault in one line. `also` are valid keys that were taken out."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt key also leaves one missing; the misspelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] != "extra_forbidden":
        raise ConfigError(f"{where}: {key}: {_value_advice(fault)}")
    *parents, name = map(str, fault["loc"])
    owner = model.model_fields[parents[0]].annotation if parents else model
    known = [*getattr(owner, "model_fields", ()), *(() if parents else also)]
    raise ConfigError(f"{where}: unknown key {key!r}; {_key_advice(name, known)}")


def _key_advice(name: str, known: Sequence[str]) -> str:
    if name in _PLACES:
        return f"it belongs {_PLACES[name]}"
    if ":" in name:
        return "put a space after the colon"
    return suggest(name, known) if known else "remove it"


def _value_advice(fault: Mapping[str, Any]) -> str:
    match fault["type"], fault["loc"]:
        case "missing", (section, *_) if section in _REQUIRED:
            return "this key is missing; add it, or start the file with `extends: default`"
        case "missing", _:
            return "this key is missing; add it"
        case "model_type", (section,) if section in _FORMS:
            return f"write it as {_FORMS[section]}"
        case "model_type", _:
            return "write it as {use: NAME, ...}"
        case "list_type" | "tuple_type", _:
            return "write it as a list: [..., ...]"
        case "value_error", _:
            return fault["msg"].removeprefix("Value error, ")
    message = fault["msg"].partition(", unable to parse")[0]
    given = f", not {fault['input']!r}" if isinstance(fault["input"], str | int | float) else ""
    return message[:1].lower() + message[1:] + given
