"""The contract of a face generator, and descriptions in words."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias, TypeVar, get_args, runtime_checkable

from biover.components.instance import build
from biover.components.spec import Spec
from biover.errors import InputError
from biover.types.faces import Floats, Image

Method: TypeAlias = Literal["towards", "parallel", "mixed"]
METHODS: tuple[Method, ...] = get_args(Method)

Sketch = TypeVar("Sketch")


@dataclass(frozen=True)
class Property:
    """Something that can be said of a face. `levels` gives each word its amount, lowest first."""

    name: str
    levels: Mapping[str, float]

    def amount(self, level: str | float) -> float:
        """The amount for a level's name, or for a number between the lowest level and the highest."""
        low, *_, high = self.levels.values()
        word = str(level).strip().lower()
        try:
            amount = self.levels[word] if word in self.levels else float(word)
        except ValueError:
            amount = float("nan")
        if not low <= amount <= high:
            raise InputError(
                f"{self.name} has no level {level!r}; "
                f"choose from: {', '.join(self.levels)}, or a number from {low:g} to {high:g}"
            )
        return amount

    def nearest(self, amount: float) -> float:
        """The amount, or the end of the range if it lies past one."""
        low, *_, high = self.levels.values()
        return min(max(amount, low), high)

    @staticmethod
    def amounts(properties: Sequence["Property"], levels: Mapping[str, str | float]) -> dict[str, float]:
        """A description as amounts, or an error that lists the valid names."""
        known, amounts = {trait.name: trait for trait in properties}, {}
        for given, level in levels.items():
            name = "_".join(given.lower().replace("-", " ").split())
            if name not in known:
                raise InputError(f"no property is named {given!r}; choose from: {', '.join(known)}")
            if name in amounts:
                raise InputError(f"{name} is set twice; keep one")
            amounts[name] = known[name].amount(level)
        return amounts


class Photo(NamedTuple):
    """A picture, and the five landmarks of the face in it."""

    image: Image
    landmarks: Floats


@runtime_checkable
class FaceGenerator(Protocol[Sketch]):
    """A sketch is a face in the generator's own form. `levels` gives properties a word or an amount."""

    @property
    def properties(self) -> Sequence[Property]:
        """What has a prototype. Moving along one brings whatever goes with it in real people."""

    @property
    def controls(self) -> Sequence[Property]:
        """What `adjust` sets."""

    def face(self, seed: int, levels: Mapping[str, str | float] = ...) -> Sketch:
        """The seed's random face, changed just enough to fit the description."""

    def prototype(self, levels: Mapping[str, str | float]) -> Sketch:
        """The typical face of the description."""

    def evolve(
        self,
        sketch: Sketch,
        levels: Mapping[str, str | float],
        method: Method = "parallel",
        step: float = 1.0,
    ) -> Sketch:
        """The face, moved by `step` of the way that the levels point. It stays a face."""

    def adjust(self, sketch: Sketch, levels: Mapping[str, str | float]) -> Sketch:
        """The face with each of these controls at its level, and the others where they were."""

    def levels(self, sketch: Sketch) -> dict[str, float]:
        """Where the face stands on each control."""

    def blend(self, first: Sketch, second: Sketch, share: float) -> Sketch:
        """The face that lies `share` of the way from the first to the second."""

    def render(self, sketch: Sketch, width: int = 420) -> Photo:
        """A passport-style picture, 35 wide to 45 high."""

    def edit(self, photo: Photo, edits: Sequence[Mapping[str, str | float]]) -> list[Image]:
        """The photo as each of the edits changes it. It keeps its size and its own texture."""

    def transfer(
        self, photo: Photo, before: Photo, after: Photo, shares: Sequence[float] = (1.0,)
    ) -> list[Image]:
        """The photo, with each share of the change between two pictures of someone else."""


def load_generator(model: str | PathLike[str] | None = None) -> FaceGenerator[Any]:
    """The shipped generator, or the same with a face space that `biover train` made."""
    built = build(Spec.model_validate({"use": "prototypes", "model": model}), "source")
    generator: FaceGenerator[Any] = built.instance
    return generator


def settings(texts: Iterable[str]) -> dict[str, str]:
    """Read texts such as `age=older` and `jaw=wide, smile=0.5`."""
    levels: dict[str, str] = {}
    for text in filter(None, map(str.strip, ",".join(texts).split(","))):
        name, equals, level = (word.strip() for word in text.partition("="))
        if not equals:
            raise InputError(f"write {text!r} as PROPERTY=LEVEL, such as nose_length=long")
        if name in levels:
            raise InputError(f"{name} is set twice; keep one")
        levels[name] = level
    return levels
