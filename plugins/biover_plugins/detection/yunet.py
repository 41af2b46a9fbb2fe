"""Face detection with YuNet, whose landmarks a regression corrects."""

import functools
import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from biover import Detection, State, read_model
from biover.toolkit import Pyramid
from biover_plugins.detection.refining import Refiner, roll_of
from biover_plugins.detection.scanning import MIN_SCORE, Scanner, yunet_scanner
from biover_plugins.detection.search import CoarseToFine, Threshold

SHIPPED = Path(__file__).with_name("landmark_regression.biover")

MAX_ROLL = math.radians(12)  # a face that is rolled further gets a second close-up, turned level


class YuNet(CoarseToFine):
    """Finds faces from 20 px high up to one that fills the picture."""

    track_threshold = 0.75  # a clip offers many frames, and in some the back of a head looks like a face

    def __init__(
        self,
        threshold: Threshold = 0.7,
        regression: Annotated[
            Path | None, Field(description="A trained `landmark_regression`, in place of the shipped one.")
        ] = None,
    ) -> None:
        self.threshold, self.regression = threshold, regression
        self._refiner = Refiner()
        self._state: State = {}

    @functools.cached_property
    def scanner(self) -> Scanner:
        return yunet_scanner()

    def state(self) -> State:
        """A trained system keeps a copy of the regression, so a later release can't change its scores."""
        self._state = self._state or read_model(self.regression or SHIPPED, "landmark_regression")
        return self._state

    def restore(self, state: State) -> None:
        self._state = state

    def refined(self, pyramid: Pyramid, rough: Detection) -> Detection:
        close_up = self._refiner.close_up(pyramid, rough)
        if close_up and not close_up.is_centred:
            # A faint box from a coarse pass can be far out, and the regression reads only a centred face.
            close_up = self._refiner.close_up(pyramid, close_up.window.outside(close_up.face)) or close_up
        if not close_up:
            return replace(rough, confidence=MIN_SCORE)
        weights = self.state()["landmarks"]
        face = close_up.corrected(weights)
        roll = roll_of(face)
        if abs(roll) > MAX_ROLL and (close_up := self._refiner.close_up(pyramid, face, roll)):
            level = close_up.corrected(weights)
            return replace(level, confidence=max(level.confidence, face.confidence))
        return face
