"""Face detection with YuNet, whose landmarks a regression and a network of our own correct."""

import functools
import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from biover import Detection, State, read_model
from biover.toolkit import Pyramid
from biover_plugins.detection.looking import Look
from biover_plugins.detection.refining import Refiner, roll_of
from biover_plugins.detection.scanning import MIN_SCORE, Scanner, yunet_scanner
from biover_plugins.detection.search import CoarseToFine, Threshold

SHIPPED = Path(__file__).with_name("landmark_regression.biover")
SHIPPED_LOOK = SHIPPED.with_name("look.biover")

MAX_ROLL = math.radians(12)  # a face that is rolled further gets a second close-up, turned level
SURE_LOOK = 0.5  # the confidence from which the second opinion counts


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

    @functools.cached_property
    def _look(self) -> Look | None:
        return Look(self.state()) if "look" in self.state() else None

    def state(self) -> State:
        """A trained system keeps its own copy, so a later release can't change its scores."""
        if not self._state:
            look = {} if self.regression else read_model(SHIPPED_LOOK)
            self._state = {**read_model(self.regression or SHIPPED, "landmark_regression"), **look}
        return self._state

    def restore(self, state: State) -> None:
        self._state = state
        vars(self).pop("_look", None)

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
        return self._with_second_opinion(pyramid, face)

    def _with_second_opinion(self, pyramid: Pyramid, face: Detection) -> Detection:
        """The two err in different ways, so their mean is better than either."""
        if self._look and (other := self._look.at(pyramid, face.box)).confidence >= SURE_LOOK:
            return replace(face, landmarks=(face.landmarks + other.landmarks) / 2)
        return face
