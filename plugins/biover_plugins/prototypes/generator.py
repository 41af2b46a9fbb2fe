"""New faces, and their evolution along prototypes (section 4.2)."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Annotated, TypeAlias

import numpy as np
from pydantic import Field

from biover import Image, InputError, Photo, Property
from biover_plugins.prototypes.canvas import HEIGHT, WIDTH, to_image, whole_head
from biover_plugins.prototypes.controls.panel import Panel, controls
from biover_plugins.prototypes.deformation import ExamplePair, deform
from biover_plugins.prototypes.operators import Vector, moved, rec, texture
from biover_plugins.prototypes.space import FINISHES, FaceSpace, Model, open_space

Levels: TypeAlias = Mapping[str, str | float]

#: The share of the present face that each method gives up, for each share of the prototype that it takes.
PULL = {"towards": 1.0, "parallel": 0.0, "mixed": 0.5}
#: The border of the face space: the furthest level on any property, and the most that coordinates average.
MAX_LEVEL, MAX_SPREAD = 2.5, 1.25
MAX_WIDTH = 2048


@dataclass(frozen=True, eq=False)
class Sketch:
    vector: Vector
    finishes: Mapping[str, float] = field(default_factory=dict)  # the smile and the pose
    controls: Mapping[str, float] = field(default_factory=dict)  # those that are set, applied when drawn


class Prototypes:
    """Draws `count` people who do not exist from a face space. It is also a `FaceGenerator`."""

    def __init__(
        self,
        count: Annotated[int, Field(ge=1, le=2000, description="How many people.")] = 32,
        seed: Annotated[int, Field(ge=0, description="The same seed gives the same people.")] = 0,
        model: Model = None,
    ) -> None:
        self.count, self.seed, self.model = count, seed, model
        # A slider redraws one seed many times.
        self._random = functools.lru_cache(8)(self._draw)

    @functools.cached_property
    def space(self) -> FaceSpace:
        return open_space(self.model)

    @property
    def properties(self) -> Sequence[Property]:
        return self.space.properties

    @property
    def controls(self) -> Sequence[Property]:
        return controls(self.space)

    def portraits(self) -> list[Image]:
        seeds = np.random.default_rng(self.seed).integers(2**62, size=self.count).tolist()
        return [self.render(self.face(seed)).image for seed in seeds]

    def face(self, seed: int, levels: Levels = MappingProxyType({})) -> Sketch:
        traits, finishes = self._split(levels)
        if seed < 0:
            raise InputError(f"a seed is a whole number from 0 up, not {seed}")
        return Sketch(self._fitted(self._random(seed), traits), finishes)

    def prototype(self, levels: Levels) -> Sketch:
        traits, finishes = self._split(levels)
        if self.space.has(traits):
            return Sketch(self.space.prototype(traits), finishes)
        # The people behind other combinations are too few to average, so those are estimated.
        return Sketch(self._fitted(self.space.mean, traits), finishes)

    def evolve(self, sketch: Sketch, levels: Levels, method: str = "parallel", step: float = 1.0) -> Sketch:
        if method not in PULL or not 0 <= step <= 1:
            raise InputError(f"the method is one of {', '.join(PULL)}, and the step lies from 0 to 1")
        traits, finishes = self._split(levels)
        vector = sketch.vector
        if any(traits.values()):
            start = vector * (1 - PULL[method] * step) if PULL[method] else vector
            amounts = {name: step * amount for name, amount in traits.items()}
            vector = self._confined(self._moved(start, amounts))
        return Sketch(vector, {**sketch.finishes, **finishes}, sketch.controls)

    def adjust(self, sketch: Sketch, levels: Levels) -> Sketch:
        amounts, finishes = _without_finishes(Property.amounts(self.controls, levels))
        return Sketch(sketch.vector, {**sketch.finishes, **finishes}, {**sketch.controls, **amounts})

    def levels(self, sketch: Sketch) -> dict[str, float]:
        levels = {**self._panel.levels(sketch.vector), **sketch.controls, **sketch.finishes}
        return {control.name: control.nearest(levels.get(control.name, 0)) for control in self.controls}

    def blend(self, first: Sketch, second: Sketch, share: float) -> Sketch:
        finishes = {
            name: (1 - share) * first.finishes.get(name, 0) + share * second.finishes.get(name, 0)
            for name in FINISHES
        }
        return Sketch((self.vector(first) * (1 - share)).plus([(self.vector(second), share)]), finishes)

    def render(self, sketch: Sketch, width: int = 420) -> Photo:
        if not 16 <= width <= MAX_WIDTH:
            raise InputError(f"a face is from 16 to {MAX_WIDTH} px wide, not {width}")
        basis, vector = self.space.basis, self._moved(self.vector(sketch), sketch.finishes)
        picture = rec(basis.reference, vector.texture, vector.shape, (width, round(width * HEIGHT / WIDTH)))
        return Photo(to_image(picture), (moved(basis.anchors, vector.shape) + 0.5) * width / WIDTH - 0.5)

    def vector(self, sketch: Sketch) -> Vector:
        """The neutral, frontal face with its controls applied."""
        return self._panel.apply(sketch.vector, sketch.controls) if sketch.controls else sketch.vector

    def vectorise(self, photo: Photo) -> Sketch:
        """The face of the space that is nearest to the one in the photo."""
        basis, fit = self.space.basis, self.space.vectoriser.fit(photo)
        found = basis.locate(fit.shape, texture(fit.picture, basis.reference, fit.shape))
        return Sketch(basis.vector(found.coordinates))

    def edit(self, photo: Photo, edits: Sequence[Levels]) -> list[Image]:
        amounts = [Property.amounts(self.properties, levels) for levels in edits]
        fit = self.space.vectoriser.fit(photo)
        changes = (self._moved(self.space.mean, step) for step in amounts)
        return [
            deform(photo.image, fit.matrix, fit.shape, change.shape, change.texture) for change in changes
        ]

    def transfer(
        self, photo: Photo, before: Photo, after: Photo, shares: Sequence[float] = (1.0,)
    ) -> list[Image]:
        target, first = self.space.vectoriser.fit(photo), self.space.vectoriser.fit(before)
        pair, guess = ExamplePair.between(first, before.landmarks, after)
        shape_change, texture_change = pair.change(self.space.about["search"], guess)
        shape_change *= whole_head()  # the example's hair and collar move too
        return [
            deform(photo.image, target.matrix, target.shape, shape_change * share, texture_change * share)
            for share in shares
        ]

    def _split(self, levels: Levels) -> tuple[dict[str, float], dict[str, float]]:
        return _without_finishes(Property.amounts(self.properties, levels))

    @functools.cached_property
    def _panel(self) -> Panel:
        return Panel(self.space)

    def _draw(self, seed: int) -> Vector:
        return self._confined(self.space.draw(np.random.default_rng(seed)))

    def _moved(self, vector: Vector, amounts: Mapping[str, float]) -> Vector:
        """Parallel deformation along elementary prototypes."""
        return vector.plus([self.space.direction(name, amount) for name, amount in amounts.items() if amount])

    def _fitted(self, vector: Vector, traits: Mapping[str, float]) -> Vector:
        """A prototype moves other properties too, so solve for the amounts that reach every level."""
        if not traits:
            return vector
        missing = [amount - self.space.level(name, vector) for name, amount in traits.items()]
        amounts = np.linalg.solve(self.space.effects(list(traits)) + 0.05 * np.eye(len(traits)), missing)
        return self._confined(self._moved(vector, dict(zip(traits, amounts, strict=True))))

    def _confined(self, vector: Vector) -> Vector:
        """The bound that the paper's parallel deformation lacks: past the border, shrink towards the mean."""
        furthest = max(abs(self.space.level(name, vector)) for name in self.space.traits)
        excess = max(furthest / MAX_LEVEL, np.sqrt(np.mean(np.square(vector.coordinates))) / MAX_SPREAD)
        return vector * (1 / excess) if excess > 1 else vector


def _without_finishes(amounts: dict[str, float]) -> tuple[dict[str, float], dict[str, float]]:
    finishes = {name: amounts.pop(name) for name in FINISHES if name in amounts}
    return amounts, finishes
