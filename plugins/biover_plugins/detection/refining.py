"""A second detection of one face, with its landmarks corrected from YuNet's inner features.

YuNet places a small face most steadily at 68 px, but there its own landmarks are blind to roll and stray on
a profile. Its feature maps still hold both, and a linear regression recovers the landmarks from them.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from biover import Detection, Floats
from biover.inference import Network
from biover.toolkit import Pyramid, pose
from biover_plugins.detection.heads import YuNetRecipe
from biover_plugins.detection.windows import Window

SIDE, FACE = 96, 68  # px, of the window and of the face in it
MAX_OFFSET, MAX_ZOOM = 8, 1.22  # px from the middle, and times that height, at which a face is centred
YAWS = 15, 40  # degrees; between these, the regression for frontal faces gives way to that for turned ones


@dataclass(frozen=True, eq=False)
class CloseUp:
    """What YuNet finds in a window about one face."""

    window: Window
    face: Detection  # in the window
    features: Floats

    @property
    def is_centred(self) -> bool:
        box = self.face.box
        offset = math.dist(box.centre, (SIDE / 2, SIDE / 2))
        return offset <= MAX_OFFSET and 1 / MAX_ZOOM <= box.height / FACE <= MAX_ZOOM

    @property
    def inputs(self) -> Floats:
        """The regression's inputs: the features, the ten coordinates that YuNet gave, and a constant."""
        return np.concatenate([self.features, self.face.landmarks.ravel(), [1]], dtype=np.float32)

    @property
    def shares(self) -> Floats:
        """The weights of the frontal regression and of the turned one. They sum to 1."""
        turned = min(max((abs(pose(self.face.landmarks)[0]) - YAWS[0]) / (YAWS[1] - YAWS[0]), 0), 1)
        return np.array([1 - turned, turned])

    def corrected(self, weights: Floats) -> Detection:
        """The face in the whole picture, with the regression's shift added to its landmarks."""
        shift = self.shares @ (weights @ self.inputs)
        return self.window.outside(replace(self.face, landmarks=self.face.landmarks + shift.reshape(5, 2)))


class Refiner:
    def __init__(self) -> None:
        self._network = Network("yunet", YuNetRecipe((SIDE, SIDE), features=True))

    def close_up(self, pyramid: Pyramid, rough: Detection, roll: float = 0.0) -> CloseUp | None:
        window = Window.about(rough.box, SIDE, FACE, pose(rough.landmarks)[0] < 0, roll)
        cells, features = self._network(window.cut(pyramid))
        face = window.face(cells)
        return CloseUp(window, face, features) if face else None


def roll_of(face: Detection) -> float:
    """Radians clockwise, by the line from the eyes to the mouth, which a profile has too."""
    x, y = (face.landmarks[3] + face.landmarks[4] - face.landmarks[0] - face.landmarks[1]).tolist()
    return math.atan2(-x, y)
