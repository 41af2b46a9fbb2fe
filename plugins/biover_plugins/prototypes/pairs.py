"""Learning the smile and the pose from further photos of the people in a training list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from biover import Floats, Photo, Sample
from biover_plugins.alignment.geometry import complete
from biover_plugins.prototypes.basis import Basis
from biover_plugins.prototypes.correspondence import Search
from biover_plugins.prototypes.deformation import Example
from biover_plugins.prototypes.expressions import mean_smile, mean_turn, turn
from biover_plugins.prototypes.landmarks import mirror_five
from biover_plugins.prototypes.operators import Vector, mirror, still
from biover_plugins.prototypes.properties import MIN_PEOPLE
from biover_plugins.prototypes.sitters import Sitting, find_faces, kind, yaw
from biover_plugins.prototypes.space import Draft
from biover_plugins.prototypes.vectorising import Fit


@dataclass(frozen=True, eq=False)
class Pairs:
    samples: Sequence[Sample]
    frontals: Mapping[str, Fit]  # each person's neutral frontal photo
    basis: Basis
    search: Search
    system: str

    def learn(self, draft: Draft) -> None:
        """Add what enough people show."""
        nowhere = np.zeros(len(self.basis))
        if smiling := self._sittings("smiling"):
            examples = [self._example(one, still()) for one in smiling]
            draft.about["properties"]["smile"] = {"none": 0.0, "slight": 0.5, "broad": 1.0}
            draft.add_prototype({"smile": 1}, Vector(*mean_smile(examples, self.search), nowhere))
        if turned := self._sittings("turned"):
            draft.about["yaw"] = float(np.mean([abs(yaw(one.sample)) for one in turned]))
            guess = turn(draft.about["yaw"])
            shape, texture = mean_turn([self._example(one, guess) for one in turned], self.search, guess)
            draft.about["properties"]["pose"] = {"left": -1.0, "front": 0.0, "right": 1.0}
            draft.add_prototype({"pose": 1}, Vector(shape, texture, nowhere))
            draft.add_prototype({"pose": -1}, Vector(mirror(shape), texture[:, ::-1], nowhere))

    def _sittings(self, wanted: str) -> list[Sitting]:
        samples = [one for one in self.samples if kind(one) == wanted and one.subject in self.frontals]
        sittings = find_faces(samples, self.system)
        # The smile's prototype takes only half of them.
        return sittings if len({one.sample.subject for one in sittings}) >= 2 * MIN_PEOPLE else []

    def _example(self, sitting: Sitting, guess: Floats) -> Example:
        """A head that is turned to the left is mirrored, so that both sides teach one change."""
        fit, image, points = (
            self.frontals[sitting.sample.subject],
            sitting.photo.image,
            complete(sitting.landmarks),
        )
        if yaw(sitting.sample) > -10:
            return Example.of(fit.picture, fit.shape, self.basis.anchors, Photo(image, points), guess)
        flipped = Photo(image[:, ::-1].copy(), mirror_five(points, image.shape[1]))
        return Example.of(fit.picture[:, ::-1].copy(), mirror(fit.shape), self.basis.anchors, flipped, guess)
