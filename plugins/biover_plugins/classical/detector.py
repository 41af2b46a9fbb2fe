"""Face detection with no model to download."""

import functools
import math
from collections.abc import Iterator
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from biover import Detection, Image, InputError, Training
from biover.toolkit import ArrayState
from biover_plugins.classical.finder import FaceFinder
from biover_plugins.classical.frames import Points, Pyramid, as_pairs, frames_of
from biover_plugins.classical.training import MIN_FACES, fit_finder, labelled

_HEIGHT = 2.8  # forehead to chin, in units of the drop from the eyes to the mouth
_MAX_PIXELS = 2.2e6  # a larger picture is searched at this size
_PROPOSALS = 24  # at each scale
# In log odds: to be proposed, to survive the first look, the prior for a face, and to count as certain.
_PROPOSAL_ODDS, _HOPELESS_ODDS, _PRIOR_ODDS, _SURE_ODDS = -1.0, -4.0, 1.5, 4.0
_MAX_ROLL = np.radians(50)


class GradientScan(ArrayState):
    """Finds faces from frontal to profile, with five landmarks, by small networks on gradient histograms."""

    track_threshold = 0.75

    def __init__(
        self,
        threshold: Annotated[float, Field(gt=0, lt=1, description="The least confidence of a face.")] = 0.5,
        smallest: Annotated[
            int, Field(ge=16, description="The height in pixels of the smallest face to look for.")
        ] = 20,
        depth: Annotated[
            float, Field(ge=1, description="Once sure of a face, skip those this many times smaller.")
        ] = 4.0,
    ) -> None:
        self.threshold, self.smallest, self.depth = threshold, smallest, depth

    def fit(self, training: Training) -> None:
        """Learn from the rows that give all five landmarks. With too few of them, keep what is known."""
        if len(rows := labelled(training)) >= MIN_FACES:
            self.restore(fit_finder(training, rows))
        elif not self.arrays:
            raise InputError(
                f"gradient_scan with these settings needs {MIN_FACES} rows with all five landmarks, and "
                f"the list has {len(rows)}; add columns such as left_eye_x, or keep its default settings"
            )

    @functools.cached_property
    def model(self) -> FaceFinder:
        return FaceFinder(self.arrays)

    def detect(self, image: Image) -> list[Detection]:
        return self._search(image, self.depth)

    def sweep(self, image: Image) -> list[Detection]:
        return self._search(image, math.inf)

    def _search(self, image: Image, depth: float) -> list[Detection]:
        pyramid = Pyramid(np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)))
        height, width = image.shape[:2]
        lowest: float = self.smallest * max(np.sqrt(height * width / _MAX_PIXELS), 1)
        size, found = 1.1 * min(height, 1.4 * width), list[Detection]()
        while size >= lowest:
            found = _nms([*found, *self._faces(pyramid, size / _HEIGHT, found)])
            lowest = max([lowest, *(face.box.height / depth for face in found if _is_sure(face))])
            size /= np.sqrt(2)
        return found

    def _faces(self, pyramid: Pyramid, unit: float, known: list[Detection]) -> Iterator[Detection]:
        frames = self.model.propose(pyramid, unit, _PROPOSAL_ODDS, _PROPOSALS)
        # Skip the parts of a known face, but not the face itself, which may look better at this size.
        for earlier in (
            earlier for earlier in known if _is_sure(earlier) and earlier.box.height > 2.2 * _HEIGHT * unit
        ):
            frames = frames[[not earlier.box.contains(origin.real, origin.imag) for origin in frames[:, 0]]]
        if not len(frames) or not len(frames := self.model.promising(pyramid, frames, _HOPELESS_ODDS)):
            return
        landmarks = self.model.locate(pyramid, frames)
        for points, odds in zip(landmarks, self.model.odds(pyramid, landmarks), strict=True):
            if _is_upright(points):
                at = Detection.at(as_pairs(points))
                # The more places a picture has for a face of this size, the more chances clutter has to pass.
                places = max(pyramid.levels[0].size / at.box.height**2, 1)
                if (confidence := _probability(odds + _PRIOR_ODDS - math.log(places))) >= self.threshold:
                    yield Detection(at.box, at.landmarks, confidence)


def _probability(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2


def _is_sure(face: Detection) -> bool:
    return face.confidence >= _probability(_SURE_ODDS)


def _is_upright(landmarks: Points) -> bool:
    unit = frames_of(landmarks)[1]
    return bool(abs(np.angle(unit)) < _MAX_ROLL and abs(unit) > 3)


def _nms(faces: list[Detection]) -> list[Detection]:
    """The most confident of each set that lie on one another."""
    kept: list[Detection] = []
    for face in sorted(faces, key=lambda face: -face.confidence):
        if not any(
            other.box.contains(*face.box.centre) or face.box.contains(*other.box.centre) for other in kept
        ):
            kept.append(face)
    return kept
