"""Local features that a synthesised view and a real one of the same person share."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from biover import Face, Floats, Image, InputError, State, Training, progress
from biover.toolkit import ArrayState, nest, unnest
from biover_plugins.classical.cca import Moments, correlate, project
from biover_plugins.classical.patches import degraded, describe, left_half

#: Each view has projections of its own, and takes the faces up to this yaw.
VIEWS = {"frontal": 24, "three-quarter": 65, "profile": 180}
_MIN_PEOPLE, _PORTRAITS_A_PERSON, _MAX_UNPAIRED = 3, 4, 1000


class LocalCca(ArrayState):
    """Patches of gradient histograms, projected onto what stays the same between pictures of one person.

    For each turned view, canonical correlation links the views that enrolment synthesises with real ones.
    """

    def __init__(
        self,
        features: Annotated[int, Field(ge=16, le=1536, description="The length of a vector.")] = 1024,
        ridge: Annotated[
            float, Field(gt=0, description="Regularisation, as a share of the mean variance.")
        ] = 0.3,
    ) -> None:
        self.features, self.ridge = features, ridge

    def extract(self, faces: Sequence[Face]) -> Floats:
        return np.stack([self._extract(face) for face in faces])

    def _extract(self, face: Face) -> Floats:
        kind = "synthetic" if face.view else "real"
        if projection := unnest(f"{_view(face)}/{kind}", self.arrays):
            return project(projection, describe([_facing_right(face)])[:, 0])
        return project(unnest("frontal", self.arrays), _symmetrical([_facing_right(face)])[:, 0])

    def fit(self, training: Training) -> None:
        people: dict[str, list[Face]] = defaultdict(list)
        for example in training.examples:
            people[example.sample.subject].append(example.face)
        state = dict(nest("frontal", self._fit_frontal(list(people.values()), training.rng)))
        enrolled = [
            (_synthesised(faces, training), faces)
            for faces in progress(list(people.values()), "Synthesising views")
        ]
        for view in list(VIEWS)[1:]:
            state |= nest(view, self._fit_turned(enrolled, view, training.rng))
        self.restore(state)

    def _fit_frontal(self, people: Sequence[Sequence[Face]], rng: np.random.Generator) -> State:
        everyone = (_greys(faces, "frontal") for faces in people)
        greys = [own for own in everyone if len(own) > 1]
        if len(greys) < _MIN_PEOPLE:
            raise InputError(
                f"local_cca needs two frontal photos each of at least {_MIN_PEOPLE} people, and the "
                f"list has them of {len(greys)}; add photos"
            )
        moments = Moments.of(_symmetrical(own + [degraded(grey, rng) for grey in own[::2]]) for own in greys)
        return correlate(moments, moments, self.features, self.ridge)[0]

    def _fit_turned(
        self, enrolled: Sequence[tuple[list[Face], list[Face]]], view: str, rng: np.random.Generator
    ) -> State:
        """Empty when the list has too few people in this view, which the frontal projection then serves."""
        sides = [[_greys(kind, view, side) for kind in person] for person in enrolled for side in (-1, 1)]
        pairs = [pair for pair in sides if all(pair)]
        if len(pairs) < 2 * _MIN_PEOPLE:
            return {}
        made = Moments.of(describe(synthetic) for synthetic, _ in pairs)
        if unpaired := [grey for synthetic, real in sides if not real for grey in synthetic]:
            made = made.widened(describe(unpaired[:: len(unpaired) // _MAX_UNPAIRED + 1]))
        seen = Moments.of(describe(real + [degraded(grey, rng) for grey in real]) for _, real in pairs)
        synthetic, real = correlate(made, seen, self.features, self.ridge)
        return {**nest("synthetic", synthetic), **nest("real", real)}


def _view(face: Face) -> str:
    return next(view for view, limit in VIEWS.items() if abs(face.condition.yaw) <= limit)


def _facing_right(face: Face) -> Image:
    """One projection serves both sides, and learns from twice the faces."""
    grey = cv2.cvtColor(face.image, cv2.COLOR_RGB2GRAY)
    return np.asarray(grey if face.condition.yaw >= 0 else cv2.flip(grey, 1))


def _symmetrical(greys: Sequence[Image]) -> Floats:
    """Averaging a face with its mirror image evens out side light and a slight turn."""
    patches = describe([*greys, *(grey[:, ::-1] for grey in greys)])[left_half()]
    return patches[:, : len(greys)] + patches[:, len(greys) :]


def _greys(faces: Sequence[Face], view: str, side: int = 0) -> list[Image]:
    return [_facing_right(face) for face in faces if _view(face) == view and face.condition.yaw * side >= 0]


def _synthesised(faces: Sequence[Face], training: Training) -> list[Face]:
    """The views that enrolment makes of a person's most frontal photos."""
    frontal = [face for face in faces if _view(face) == "frontal"]
    frontal.sort(key=lambda face: abs(face.condition.yaw) + abs(face.condition.pitch) / 2)
    return [view for face in frontal[:_PORTRAITS_A_PERSON] for view in training.augment(face)[1:]]
