"""The shape of a config, made from the table of stages."""

import functools
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from biover.components.hooks import Stage
from biover.components.instance import build
from biover.components.spec import Spec, validate
from biover.components.stages import PIPELINE, StageInfo
from biover.errors import ConfigError
from biover.types.rates import parse_rate
from biover.verification.claimant import Claimant
from biover.verification.pipeline import Pipeline

_Fraction = Annotated[float, Field(gt=0, lt=1)]
Rate = Annotated[
    _Fraction,
    BeforeValidator(
        lambda value: parse_rate(value) if isinstance(value, str) else value,
        json_schema_input_type=_Fraction | Annotated[str, Field(pattern="^[0-9.]+ ?%$")],
    ),
]


def assemble_pipeline(data: Mapping[str, Any], where: str) -> tuple[Pipeline, float, Claimant]:
    """A config's components, target FMR and claimant rule. `where` names it in any error."""
    config: Any = validate(_section(), data, where, also=["extends"])
    try:
        return (
            Pipeline([build(spec, stage) for stage, spec in _specs(config)]),
            config.decide.fmr,
            config.claimant,
        )
    except ConfigError as error:
        raise ConfigError(f"{where}: {error}") from error.__cause__


def _specs(config: BaseModel) -> Iterator[tuple[Stage, Spec]]:
    for stage, info in PIPELINE.items():
        value: Any = functools.reduce(getattr, info.place, config)
        for spec in value if info.many else [value]:
            yield stage, spec


@functools.cache
def _section(*place: str) -> type[BaseModel]:
    """The model of the whole config, or of the section at that place."""
    fields: dict[str, Any] = {} if place else {"claimant": (Claimant, "nearest")}
    for stage, info in PIPELINE.items():
        if info.place[: len(place)] == place:
            key, *deeper = info.place[len(place) :]
            fields[key] = (_section(*place, key), ...) if deeper else _field(stage, info)
    return create_model("Config", __config__=ConfigDict(extra="forbid", defer_build=True), **fields)


def _field(stage: Stage, info: StageInfo) -> tuple[Any, Any]:
    if info.many:
        return list[Spec], [Spec(use=info.default)] if info.default else []
    if info.default is None:
        return Spec, ...
    target: dict[str, Any] = {"fmr": (Rate, 0.001)} if stage == "decide" else {}
    model = create_model("Spec", __base__=Spec, use=(str, info.default), **target)
    return model, Field(default_factory=model)
