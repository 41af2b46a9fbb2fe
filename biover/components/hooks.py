"""What a plugin tells biover. Like an entry point, this module imports no numerical library."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import pluggy

from biover.errors import PluginError, suggest

hookspec = pluggy.HookspecMarker("biover")
hookimpl = pluggy.HookimplMarker("biover")

Stage: TypeAlias = Literal[
    "detect",
    "align",
    "portrait",
    "track",
    "augment",
    "extract",
    "score",
    "check",
    "normalise",
    "decide",
    "source",
    "model",
]


@dataclass(frozen=True)
class Component:
    """A name that configs can `use`, and the class behind it, or its `module:Class` to import on demand."""

    name: str
    stage: Stage
    target: str | type

    def __post_init__(self) -> None:
        if self.stage not in get_args(Stage):
            raise PluginError(
                f"{self.name}: no stage is named {self.stage!r}; {suggest(self.stage, get_args(Stage))}"
            )
        if not isinstance(self.target, str | type):
            raise PluginError(f"{self.name}: give the class itself, and not an instance or a function")


@dataclass(frozen=True)
class ModelFile:
    """Pretrained weights on the Hugging Face hub, pinned by their hash."""

    name: str
    repository: str
    filename: str
    size: int
    sha256: str
    licence: str

    @property
    def url(self) -> str:
        return f"https://huggingface.co/{self.repository}/resolve/main/{self.filename}"


@hookspec
def biover_components() -> Iterable[Component]:
    """The components that this plugin offers."""
    raise NotImplementedError


@hookspec
def biover_models() -> Iterable[ModelFile]:
    """The model files that this plugin's components may ask for."""
    raise NotImplementedError
