"""Learning the smile and the pose from further photos of the people in a training list."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from biover import Floats, Photo, Sample
from biover.toolkit import complete, mirror_landmarks
from biover_plugins.prototypes.basis import Basis
from biover_plugins.prototypes.correspondence import Search
from biover_plugins.prototypes.deformation import ExamplePair
from biover_plugins.prototypes.expressions import mean_smile, mean_turn, turn
from biover_plugins.prototypes.operators import Vector, mirror, zero_shape
from biover_plugins.prototypes.properties import MIN_PEOPLE
from biover_plugins.prototypes.samples import TrainingPhoto, find_faces, kind, yaw
from biover_plugins.prototypes.space import Draft
from biover_plugins.prototypes.vectorising import Fit

log = logging.getLogger("biover.prototypes")

_MIN_PEOPLE = 2 * MIN_PEOPLE  # the smile's prototype takes only half of them


@dataclass(frozen=True, eq=False)
class Pairs:
    samples: Sequence[Sample]
    frontals: Mapping[str, Fit]  # each person's neutral frontal photo
    basis: Basis
    search: Search
    system: str

    def learn(self, draft: Draft) -> None:
        """Add what enough people show."""
        origin = np.zeros(len(self.basis))  # these changes lie outside the space of neutral faces
        if smiling := self._photos("smiling"):
            examples = [self._example(photo, zero_shape()) for photo in smiling]
            draft.about["properties"]["smile"] = {"none": 0.0, "slight": 0.5, "broad": 1.0}
            draft.add_prototype({"smile": 1}, Vector(*mean_smile(examples, self.search), origin))
        if turned := self._photos("turned"):
            draft.about["yaw"] = float(np.mean([abs(yaw(photo.sample)) for photo in turned]))
            guess = turn(draft.about["yaw"])
            shape, texture = mean_turn([self._example(photo, guess) for photo in turned], self.search, guess)
            draft.about["properties"]["pose"] = {"left": -1.0, "front": 0.0, "right": 1.0}
            draft.add_prototype({"pose": 1}, Vector(shape, texture, origin))
            draft.add_prototype({"pose": -1}, Vector(mirror(shape), texture[:, ::-1], origin))

    def _photos(self, wanted: str) -> list[TrainingPhoto]:
        samples = [
            sample for sample in self.samples if kind(sample) == wanted and sample.subject in self.frontals
        ]
        photos = find_faces(samples, self.system)
        people = len({photo.sample.subject for photo in photos})
        if 0 < people < _MIN_PEOPLE:
            log.warning(
                "the %s photos are left out: they show %d people, and need %d", wanted, people, _MIN_PEOPLE
            )
        return photos if people >= _MIN_PEOPLE else []

    def _example(self, photo: TrainingPhoto, guess: Floats) -> ExamplePair:
        """A head that is turned to the left is mirrored, so that both sides teach one change."""
        fit = self.frontals[photo.sample.subject]
        before, shape = fit.picture, fit.shape
        image, points = photo.read().image, complete(photo.landmarks)
        if yaw(photo.sample) <= -10:
            image, points = image[:, ::-1].copy(), mirror_landmarks(points, image.shape[1])
            before, shape = before[:, ::-1].copy(), mirror(shape)
        return ExamplePair.of(before, shape, self.basis.anchors, Photo(image, points), guess)
