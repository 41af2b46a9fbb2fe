"""The YAML that assembles a system."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from biover.errors import ConfigError, suggest
from biover.files import read_bytes
from biover.hooks import Stage

MAX_CONFIG_BYTES = 1 << 20
Model = TypeVar("Model", bound=BaseModel)


class Spec(BaseModel):
    """One component: its name, and its parameters beside it."""

    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True)
    use: str

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Decide(Spec):
    use: str = "by_condition"
    fmr: Annotated[float, Field(gt=0, lt=1)] = 0.001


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


def validate(model: type[Model], data: object, where: str) -> Model:
    """Validate, or explain the first fault in one line."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt key also leaves one missing; the misspelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        key = ".".join(map(str, fault["loc"]))
        if fault["type"] == "extra_forbidden":
            known = list(model.model_fields if len(fault["loc"]) == 1 else Preprocess.model_fields)
            raise ConfigError(
                f"{where}: unknown key {key!r}; {suggest(str(fault['loc'][-1]), known)}"
            ) from None
        wanted = "write it as {use: NAME, ...}" if fault["type"] == "model_type" else fault["msg"].lower()
        raise ConfigError(f"{where}: {key}: {wanted}") from None


def overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Lay `changes` over `base`. A section that names a component with `use` starts afresh."""
    merged = dict(base)
    for key, value in changes.items():
        inherits = isinstance(value, dict) and isinstance(base.get(key), dict) and "use" not in value
        merged[key] = overlay(base[key], value) if inherits else value
    return merged


class _Loader(yaml.SafeLoader):
    """PyYAML alone would keep the last of two equal keys."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        for key in _repeated(str(key.value) for key, _ in node.value):
            raise yaml.MarkedYAMLError(
                problem=f"the key {key!r} is given twice", problem_mark=node.start_mark
            )
        return super().construct_mapping(node, deep)


def _repeated(keys: Iterable[str]) -> list[str]:
    return [key for key, count in Counter(keys).items() if count > 1]


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        data = yaml.load(read_bytes(path, MAX_CONFIG_BYTES), _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ConfigError(f"{path}{line}: {error.problem}") from None
    except (yaml.YAMLError, RecursionError):
        raise ConfigError(f"{path} is neither YAML saved as UTF-8 nor a whole trained system") from None
    if not isinstance(data, dict):
        raise ConfigError(f"{path} is not a config: it needs the keys preprocess, extract and score")
    return data
