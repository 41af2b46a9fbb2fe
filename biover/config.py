"""The shape of a config, and the one line that says what is wrong with one."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from biover.errors import ConfigError, suggest
from biover.hooks import Stage
from biover.rates import parse_rate

Model = TypeVar("Model", bound=BaseModel)

#: Where each key goes, for one that a slip of indentation has put elsewhere.
_PLACES = {
    **dict.fromkeys(("preprocess", "augment", "extract", "score", "decide"), "at the top level"),
    **dict.fromkeys(("detect", "align"), "under 'preprocess'"),
    "fmr": "under 'decide'",
    "use": "under a stage, unless this is a model's config for `biover train`",
}
_FORMS = {"preprocess": "{detect: {use: NAME}, align: {use: NAME}}", "decide": "{fmr: RATE, ...}"}

_Fraction = Annotated[float, Field(gt=0, lt=1)]
_Rate = Annotated[
    _Fraction,
    BeforeValidator(
        lambda value: parse_rate(value) if isinstance(value, str) else value,
        json_schema_input_type=_Fraction | Annotated[str, Field(pattern="^[0-9.]+ ?%$")],
    ),
]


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


class Decide(Spec):
    use: str = "by_condition"
    fmr: _Rate = 0.001


class Preprocess(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    detect: Spec
    align: Spec


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    preprocess: Preprocess
    augment: list[Spec] = []
    extract: Spec
    score: Spec
    decide: Decide = Field(default_factory=Decide)

    def specs(self) -> Iterator[tuple[Stage, Spec]]:
        """Each component, in the order that data meets them."""
        yield "detect", self.preprocess.detect
        yield "align", self.preprocess.align
        for spec in self.augment:
            yield "augment", spec
        yield "extract", self.extract
        yield "score", self.score
        yield "decide", self.decide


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
        case "missing", ("preprocess" | "extract" | "score", *_):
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
