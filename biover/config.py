"""The shape of a config, and the one line that says what is wrong with one."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from biover.errors import ConfigError, suggest
from biover.hooks import Stage
from biover.rates import parse_rate

Model = TypeVar("Model", bound=BaseModel)

_Fraction = Annotated[float, Field(gt=0, lt=1)]
_Rate = Annotated[
    _Fraction,
    BeforeValidator(
        lambda value: parse_rate(value) if isinstance(value, str) else value,
        json_schema_input_type=_Fraction | Annotated[str, Field(pattern="^[0-9.]+ ?%$")],
    ),
]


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
        raise ConfigError(f"{where}: {key}: {_advice(fault)}")
    *parents, name = map(str, fault["loc"])
    owner = model.model_fields[parents[0]].annotation if parents else model
    known = [*getattr(owner, "model_fields", ()), *(() if parents else also)]
    raise ConfigError(f"{where}: unknown key {key!r}; {suggest(name, known) if known else 'remove it'}")


def _advice(fault: Mapping[str, Any]) -> str:
    message = fault["msg"].removeprefix("Value error, ")
    advice = {
        "missing": "this key is missing; add it",
        "model_type": "write it as {use: NAME, ...}",
        "list_type": "write it as a list: [..., ...]",
    }
    if fault["loc"] == ("preprocess",):
        return "write it as {detect: {use: NAME}, align: {use: NAME}}"
    return advice.get(fault["type"], message[:1].lower() + message[1:])


def overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Lay `changes` over `base`. A section that names a component with `use` starts afresh."""
    merged = dict(base)
    for key, value in changes.items():
        old = base.get(key)
        if not isinstance(value, dict) or not isinstance(old, dict):
            merged[key] = value
        elif "use" not in value:
            merged[key] = overlay(old, value)
        else:
            # The target belongs to the system, so naming a decider must not loosen it.
            merged[key] = ({"fmr": old["fmr"]} if key == "decide" and "fmr" in old else {}) | value
    return merged
