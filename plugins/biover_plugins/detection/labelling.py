"""The best landmarks that YuNet can give: the mean of several large, level detections in a clean photo."""

import numpy as np

from biover import Detection, Image
from biover.inference import Network
from biover.toolkit import Pyramid, pose
from biover_plugins.detection.heads import YuNetRecipe
from biover_plugins.detection.refining import YAWS, Refiner, roll_of
from biover_plugins.detection.scanning import FIRST_SIDE, Scanner
from biover_plugins.detection.windows import Window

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
        found = (self._detect(pyramid, window) for window in windows)
        faces = [detection for detection in found if detection]
        if not faces:
            return None
        landmarks = np.average(
            [detection.landmarks for detection in faces], 0, [detection.confidence**4 for detection in faces]
        )
        return Detection(max(faces, key=lambda detection: detection.confidence).box, landmarks)

    def _detect(self, pyramid: Pyramid, window: Window) -> Detection | None:
        (cells,) = self._network(window.cut(pyramid))
        face = window.face(cells)
        return face and window.outside(face)


def is_turned(face: Detection) -> bool:
    return abs(pose(face.landmarks)[0]) > YAWS[1]
