"""The best landmarks that YuNet can give: the mean of several large, level detections in a clean photo."""

import numpy as np

from biover import Detection, Image
from biover_plugins.alignment.condition import pose
from biover_plugins.alignment.pyramid import Pyramid
from biover_plugins.neural.engine import Network
from biover_plugins.neural.heads import YuNetRecipe
from biover_plugins.neural.refining import YAWS, Refiner, roll_of
from biover_plugins.neural.scanning import FIRST_SIDE, Scanner
from biover_plugins.neural.windows import Window

SIDE, FACES = 256, (190, 220)  # px, of the window and of the face in it; at these sizes YuNet follows roll


class Labeller:
    def __init__(self, scanner: Scanner, refiner: Refiner) -> None:
        self._scanner, self._refiner = scanner, refiner
        self._network = Network("yunet", YuNetRecipe((SIDE, SIDE)))

    def label(self, photo: Image) -> Detection | None:
        pyramid = Pyramid(photo)
        found = self._scanner.scan(pyramid, FIRST_SIDE / max(photo.shape))
        if not found or not (close_up := self._refiner.close_up(pyramid, found[0])):
            return None
        if not (face := self._mean(pyramid, close_up.window.outside(close_up.face), FACES[-1:], 0)):
            return None
        return self._mean(pyramid, face, FACES, 0 if is_turned(face) else roll_of(face))

    def _mean(
        self, pyramid: Pyramid, face: Detection, heights: tuple[int, ...], roll: float
    ) -> Detection | None:
        windows = [
            Window.about(face.box, SIDE, height, flip, roll) for height in heights for flip in (False, True)
        ]
        if not (faces := [found for window in windows if (found := self._detect(pyramid, window))]):
            return None
        landmarks = np.average([one.landmarks for one in faces], 0, [one.confidence**4 for one in faces])
        return Detection(max(faces, key=lambda one: one.confidence).box, landmarks)

    def _detect(self, pyramid: Pyramid, window: Window) -> Detection | None:
        (cells,) = self._network(window.cut(pyramid))
        face = window.face(cells)
        return face and window.outside(face)


def is_turned(face: Detection) -> bool:
    return abs(pose(face.landmarks)[0]) > YAWS[1]
