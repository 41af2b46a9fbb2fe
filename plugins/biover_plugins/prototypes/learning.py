"""Training a face space, or adding properties to the shipped one."""

import copy
from statistics import NormalDist
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field

from biover import ConfigError, Floats, InputError, Property, State, Training, progress
from biover_plugins.prototypes import landmarks as marks
from biover_plugins.prototypes.basis import Basis
from biover_plugins.prototypes.correspondence import Search
from biover_plugins.prototypes.operators import mirror, moved
from biover_plugins.prototypes.pairs import Pairs
from biover_plugins.prototypes.palette import SCORES, ramps
from biover_plugins.prototypes.properties import MIN_PEOPLE, Population, Rating, word
from biover_plugins.prototypes.samples import TrainingPhoto, find_faces, kind
from biover_plugins.prototypes.separation import separate, shapes_and_pictures
from biover_plugins.prototypes.space import FINISHES, Arrays, Draft, open_space
from biover_plugins.prototypes.vectorising import Fit

Word = Annotated[str, Field(pattern=r"^[^\W\d]\w*$"), BeforeValidator(word)]
_NEVER = {"ethnicity", "ethnic", "race", "racial"}


class FaceSpaceModel:
    """Learns a property from each column in `properties`, which names its low and high levels.

    They are added to the shipped space, unless `from_scratch` asks for a new one.
    """

    def __init__(
        self,
        properties: Annotated[
            dict[Word, tuple[Word, Word]] | None, Field(description="Each column's low and high level.")
        ] = None,
        combined: Annotated[
            list[dict[Word, Word]] | None, Field(description="Combinations of levels to average.")
        ] = None,
        from_scratch: Annotated[bool, Field(description="Learn a new space, from .tem files.")] = False,
        components: Annotated[int, Field(ge=2, le=200, description="For shape, and for texture.")] = 40,
        colour: Annotated[bool, Field(description="False gives a grey space.")] = True,
        search: Annotated[Search, Field(description="Optical flow, or the paper's block search.")] = "dis",
        system: Annotated[str, Field(description="Whose detector finds the faces.")] = "default",
    ) -> None:
        self.columns, self.combined, self.from_scratch = properties or {}, combined or [], from_scratch
        self.components, self.search, self.system = components, search, system
        self.channels = 3 if colour else 1
        self._state: Arrays = {}
        if not from_scratch and (components, colour, search) != (40, True, "dis"):
            raise ConfigError("components, colour and search belong to a new space; add `from_scratch: true`")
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
        neutral = find_faces(
            [sample for sample in training.samples if kind(sample) == "neutral"], self.system
        )
        if len(neutral) < MIN_PEOPLE:
            raise InputError(f"a face space needs neutral frontal photos of {MIN_PEOPLE} people or more")
        neutral.sort(key=lambda photo: not photo.marks.is_file())
        samples = [photo.sample for photo in neutral]
        ratings = {name: Rating.of_column(name, *levels, samples) for name, levels in self.columns.items()}
        draft, population, fits = self._new(neutral) if self.from_scratch else self._shipped(neutral)
        if self.from_scratch:
            ratings = _measures(draft.arrays["points"], population.shapes) | ratings
        self._add_prototypes(draft, population, ratings)
        frontals = {sample.subject: fit for sample, fit in zip(samples, fits, strict=True)}
        Pairs(training.samples, frontals, population.basis, self.search, self.system).learn(draft)
        self._state = draft.state()

    def _new(self, neutral: list[TrainingPhoto]) -> tuple[Draft, Population, list[Fit]]:
        photos, fits, cutout = separate(neutral, self.channels, self.components, self.search)
        shapes, pictures = shapes_and_pictures(fits)
        pictures = cutout.clean(pictures)
        basis = Basis.of(shapes, pictures, photos.anchors, self.components)
        population = Population(basis, [photo.sample.subject for photo in neutral], shapes, pictures)
        draft = Draft.of(basis, photos, cutout, self.search)
        draft.arrays |= _distribution(population) | {"colours": ramps(pictures, cutout)}
        return draft, population, fits

    def _shipped(self, neutral: list[TrainingPhoto]) -> tuple[Draft, Population, list[Fit]]:
        space = open_space(None)
        if taken := sorted(self.columns.keys() & space.traits):
            raise ConfigError(
                f"the shipped space has {taken[0]} already; rename it, or add `from_scratch: true`"
            )
        fits = [space.vectoriser.fit(photo.read()) for photo in progress(neutral, "Matching faces")]
        shapes, pictures = shapes_and_pictures(fits)
        population = Population(
            space.basis, [photo.sample.subject for photo in neutral], shapes, space.cutout.clean(pictures)
        )
        return Draft(dict(space.state), copy.deepcopy(space.about)), population, fits

    def _add_prototypes(self, draft: Draft, population: Population, ratings: dict[str, Rating]) -> None:
        for name, rating in ratings.items():
            low = population.prototype(1.0 * (rating.sides < 0), f"{name}={rating.low}")
            high = population.prototype(1.0 * (rating.sides > 0), f"{name}={rating.high}")
            draft.add_prototype({name: -1}, low)
            draft.add_prototype({name: 1}, high)
            draft.arrays[f"readouts/{name}"] = population.readout(rating, low, high)
            draft.about["properties"][name] = rating.levels
        for levels in self.combined:
            amounts = Property.amounts(
                [Property(name, rating.levels) for name, rating in ratings.items()], levels
            )
            members = np.prod([ratings[name].sides == amount for name, amount in amounts.items()], axis=0)
            description = " and ".join(map("=".join, levels.items()))
            draft.add_prototype(amounts, population.prototype(members, description))


def _measures(layout: Floats, shapes: Floats) -> dict[str, Rating]:
    faces = [moved(layout, shape) for shape in shapes]
    return {
        name: Rating.by_thirds(
            low, high, np.array([marks.measure(name, face) for face in faces]), measured=True
        )
        for name, (low, high, _) in marks.MEASURES.items()
    }


def _distribution(population: Population) -> Arrays:
    """What `FaceSpace.draw` needs. Lopsided components are mostly a head that was not quite straight."""
    basis = population.basis
    pairs = [(component, mirror(component)) for component in basis.shapes] + [
        (component, component[:, ::-1]) for component in basis.textures
    ]
    signs = np.array([np.sign(np.vdot(*pair)) for pair in pairs])
    coordinates = np.vstack([population.coordinates, population.coordinates * signs])
    quantiles = np.quantile(coordinates, [NormalDist().cdf(score) for score in SCORES], axis=0).T
    spread = np.where(signs > 0, 1, 0.5)
    # Past the first, which is skin tone, textures at full strength add up to blotches.
    spread[len(basis.shapes) + 1 :] *= 0.8
    # The full correlation of so few people would tie each texture to its owner's shape.
    correlation = 0.7 * np.corrcoef(coordinates.T) + 0.3 * np.eye(len(basis))
    return {
        "quantiles": quantiles * spread[:, None],
        "correlation": np.linalg.cholesky(correlation),
    }
