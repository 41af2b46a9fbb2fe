"""Training a face space, or adding properties to the shipped one."""

from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from biover import ConfigError, Floats, InputError, Sample, State, Training, progress
from biover.generation import Photo, Property
from biover_plugins.alignment.geometry import complete
from biover_plugins.prototypes import landmarks as marks
from biover_plugins.prototypes.basis import Basis
from biover_plugins.prototypes.components import pack
from biover_plugins.prototypes.correspondence import Search
from biover_plugins.prototypes.cutout import Cutout
from biover_plugins.prototypes.deformation import Example
from biover_plugins.prototypes.expressions import mean_change, turn
from biover_plugins.prototypes.operators import Vector, mirror, moved, still
from biover_plugins.prototypes.properties import MIN_PEOPLE, Crowd, Rating
from biover_plugins.prototypes.sitters import Sitting, find_faces, separate, shapes_and_pictures
from biover_plugins.prototypes.space import (
    FINISHES,
    SCORES,
    Arrays,
    open_space,
    pack_about,
    pack_basis,
    pack_prototype,
)
from biover_plugins.prototypes.vectorising import Fit

Word = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]
_NEVER = {"ethnicity", "ethnic", "race", "racial"}


class FaceSpaceModel:
    """Learns a property from each column in `properties`, which names its low and high levels.

    They are added to the shipped space, unless `from_scratch` asks for a new one.
    """

    def __init__(
        self,
        properties: dict[Word, tuple[Word, Word]] | None = None,
        combined: list[dict[Word, Word]] | None = None,
        from_scratch: bool = False,
        components: Annotated[int, Field(ge=2, le=200)] = 40,
        colour: bool = True,
        search: Search = "dis",
        system: str = "default",
    ) -> None:
        self.columns, self.combined, self.from_scratch = properties or {}, combined or [], from_scratch
        self.components, self.channels, self.search, self.system = (
            components,
            3 if colour else 1,
            search,
            system,
        )
        self._state: Arrays = {}
        for name, levels in self.columns.items():
            if _NEVER & set(name.split("_")):
                raise ConfigError(f"biover does not make faces to order by {name}; remove that property")
            if name in FINISHES or len({*levels, "average"}) < 3:
                raise ConfigError(
                    f"{name} needs a name of its own, and two different levels besides 'average'"
                )

    def state(self) -> State:
        return self._state

    def restore(self, state: State) -> None:
        self._state = dict(state)

    def fit(self, training: Training) -> None:
        neutral = find_faces([one for one in training.samples if _kind(one) == "neutral"], self.system)
        if len(neutral) < MIN_PEOPLE:
            raise InputError(f"a face space needs neutral frontal photos of {MIN_PEOPLE} people or more")
        neutral.sort(key=lambda one: not one.marked)
        samples = [one.sample for one in neutral]
        ratings = {name: Rating.of_column(name, *levels, samples) for name, levels in self.columns.items()}
        basis, fits, cutout, state, about = (self._new if self.from_scratch else self._shipped)(neutral)
        shapes, pictures = shapes_and_pictures(fits, cutout)
        crowd = Crowd(basis, [one.subject for one in samples], shapes, pictures)
        if self.from_scratch:
            ratings = _measures(cutout.points, shapes) | ratings
            state |= _distribution(crowd)
        about["properties"] |= {name: rating.levels for name, rating in ratings.items()}
        state = {name: array for name, array in state.items() if not _names(name) & {*ratings}}
        state |= self._prototypes(crowd, ratings)
        frontals = {sample.subject: fit for sample, fit in zip(samples, fits, strict=True)}
        state |= self._smile(training.samples, frontals, basis, about)
        state |= self._pose(training.samples, frontals, basis, about)
        self._state = state | pack_about(about)

    def _new(self, neutral: list[Sitting]) -> tuple[Basis, list[Fit], Cutout, Arrays, dict[str, Any]]:
        count = sum(one.marked for one in neutral)
        basis, fits, cutout = separate(
            neutral[:count], neutral[count:], self.channels, self.components, self.search
        )
        state = (
            pack_basis(basis) | pack("top", cutout.top) | {"points": cutout.points, "outline": cutout.outline}
        )
        return (
            basis,
            fits,
            cutout,
            state,
            {"properties": {}, "textures": len(basis.textures), "search": self.search},
        )

    def _shipped(self, neutral: list[Sitting]) -> tuple[Basis, list[Fit], Cutout, Arrays, dict[str, Any]]:
        if (self.components, self.channels) != (40, 3):
            raise ConfigError("components and colour belong to a new space; add `from_scratch: true`")
        space = open_space(None)
        fits = [space.vectoriser.fit(one.photo) for one in progress(neutral, "Matching faces")]
        about = {**space.about, "properties": dict(space.about["properties"])}
        return (
            space.basis,
            fits,
            Cutout(space.state["points"], space.state["outline"]),
            dict(space.state),
            about,
        )

    def _prototypes(self, crowd: Crowd, ratings: dict[str, Rating]) -> Arrays:
        state: Arrays = {}
        for name, rating in ratings.items():
            low = crowd.prototype(1.0 * (rating.sides < 0), f"{name}={rating.low}")
            high = crowd.prototype(1.0 * (rating.sides > 0), f"{name}={rating.high}")
            state |= pack_prototype({name: -1}, low) | pack_prototype({name: 1}, high)
            state[f"readouts/{name}"] = crowd.readout(rating, low, high)
        for levels in self.combined:
            amounts = Property.amounts([Property(name, one.levels) for name, one in ratings.items()], levels)
            members = np.prod([ratings[name].sides == amount for name, amount in amounts.items()], axis=0)
            name = " and ".join(map("=".join, levels.items()))
            state |= pack_prototype(amounts, crowd.prototype(members, name))
        return state

    def _smile(
        self, samples: Sequence[Sample], frontals: dict[str, Fit], basis: Basis, about: dict[str, Any]
    ) -> Arrays:
        smiles = [one for one in samples if _kind(one) == "smiling" and one.subject in frontals]
        if len({one.subject for one in smiles}) < MIN_PEOPLE:
            return {}
        about["properties"]["smile"] = {"none": 0.0, "slight": 0.5, "broad": 1.0}
        return pack_prototype({"smile": 1}, self._change(smiles, frontals, basis, still()))

    def _pose(
        self, samples: Sequence[Sample], frontals: dict[str, Fit], basis: Basis, about: dict[str, Any]
    ) -> Arrays:
        turned = [one for one in samples if _kind(one) == "turned" and one.subject in frontals]
        if len({one.subject for one in turned}) < MIN_PEOPLE:
            return {}
        about["properties"]["pose"] = {"left": -1.0, "front": 0.0, "right": 1.0}
        about["yaw"] = float(np.mean([abs(_yaw(one)) for one in turned]))
        right = self._change(turned, frontals, basis, turn(about["yaw"]))
        left = Vector(mirror(right.shape), right.texture[:, ::-1], right.coordinates)
        return pack_prototype({"pose": 1}, right) | pack_prototype({"pose": -1}, left)

    def _change(self, samples: list[Sample], frontals: dict[str, Fit], basis: Basis, guess: Floats) -> Vector:
        examples = list(_examples(find_faces(samples, self.system), frontals, basis, guess))
        return Vector(*mean_change(examples, self.search, guess), np.zeros(len(basis)))


def _examples(
    sittings: list[Sitting], frontals: dict[str, Fit], basis: Basis, guess: Floats
) -> Iterator[Example]:
    """A head that is turned to the left is mirrored, so that both sides teach one change."""
    for one in sittings:
        fit, image, points = frontals[one.sample.subject], one.photo.image, complete(one.landmarks)
        if _yaw(one.sample) > -10:
            yield Example.of(fit.picture, fit.shape, basis.anchors, Photo(image, points), guess)
        else:
            flipped = Photo(
                image[:, ::-1].copy(), points[[1, 0, 2, 4, 3]] * (-1, 1) + (image.shape[1] - 1, 0)
            )
            yield Example.of(fit.picture[:, ::-1].copy(), mirror(fit.shape), basis.anchors, flipped, guess)


def _yaw(sample: Sample) -> float:
    return sample.number("yaw") or 0.0


def _kind(sample: Sample) -> str:
    """A warp can't reach a profile, so those are of no use."""
    expression, yaw = sample.labels.get("expression", "").strip().lower() or "neutral", abs(_yaw(sample))
    if yaw < 10:
        return expression
    return "turned" if expression == "neutral" and 20 <= yaw <= 50 else "other"


def _names(entry: str) -> set[str]:
    """The properties that an entry of the state belongs to."""
    kind, _, rest = entry.partition("/")
    return {part[:-2] for part in rest.split("/")[0].split(",")} if kind == "prototypes" else set()


def _measures(layout: Floats, shapes: Floats) -> dict[str, Rating]:
    faces = [moved(layout, shape) for shape in shapes]
    return {
        name: Rating.by_thirds(
            low, high, np.array([marks.measure(name, face) for face in faces]), measured=True
        )
        for name, (low, high, _) in marks.MEASURES.items()
    }


def _distribution(crowd: Crowd) -> Arrays:
    """What `FaceSpace.draw` needs. Lopsided components are mostly a head that was not quite straight."""
    basis = crowd.basis
    pairs = [(one, mirror(one)) for one in basis.shapes] + [(one, one[:, ::-1]) for one in basis.textures]
    signs = np.array([np.sign(np.vdot(*pair)) for pair in pairs])
    coordinates = np.vstack([crowd.coordinates, crowd.coordinates * signs])
    quantiles = np.quantile(coordinates, [NormalDist().cdf(score) for score in SCORES], axis=0).T
    # The full correlation of so few people would tie each texture to its owner's shape.
    correlation = 0.7 * np.corrcoef(coordinates.T) + 0.3 * np.eye(len(basis))
    return {
        "quantiles": quantiles * np.where(signs > 0, 1, 0.5)[:, None],
        "correlation": np.linalg.cholesky(correlation),
    }
