"""YuNet run on one picture, and the faces read off its output grids."""

import functools
from collections.abc import Sequence

import numpy as np

from biover import Box, Detection, Floats, Image, model_path
from biover_plugins.neural.engine import Network, Recipe

STRIDES = (8, 16, 32)
FIXED_SIDES = (96, 128, 256)
MAX_FACES = 200


class Grids:
    """Changing a network's input shape costs as much as a small pass, so each usual shape has a copy."""

    def __init__(self) -> None:
        network = functools.partial(Network, lambda: model_path("yunet"))
        self._fixed = {(side, side): network(Recipe((side, side), bgr=True)) for side in FIXED_SIDES}
        self._any = network(Recipe(bgr=True))

    def faces(self, picture: Image, threshold: float) -> list[Detection]:
        """The faces in a picture whose sides are multiples of 32, most confident first."""
        height, width = picture.shape[:2]
        outputs = self._fixed.get((height, width), self._any)(picture)
        return _vote(_cells(outputs, height, width, threshold / 2), threshold)


def _cells(outputs: Sequence[Floats], height: int, width: int, threshold: float) -> Floats:
    """A row for each cell that sees a face: its confidence, the box's centre and size, and the landmarks."""
    kind, presence = np.concatenate(outputs[0:3]), np.concatenate(outputs[3:6])
    confidence = np.sqrt(kind * presence)
    seeing = np.flatnonzero(confidence > threshold)
    places = np.hstack(
        [np.concatenate(outputs[6:9])[seeing], np.concatenate(outputs[9:12])[seeing]], dtype=float
    )
    origins, strides = (array[seeing] for array in _layout(height, width))
    sizes = np.exp(places[:, 2:4])
    places += np.tile(origins, 7)
    places[:, 2:4] = sizes
    return np.hstack([confidence[seeing], places * strides])


@functools.lru_cache(maxsize=16)
def _layout(height: int, width: int) -> tuple[Floats, Floats]:
    """The column and row of each cell of the three grids, and its stride."""
    origins = [
        np.indices((height // step, width // step), np.float32)[::-1].reshape(2, -1).T for step in STRIDES
    ]
    return np.concatenate(origins), np.repeat(np.array(STRIDES, np.float32), list(map(len, origins)))[:, None]


def _vote(cells: Floats, threshold: float) -> list[Detection]:
    """Several cells answer for each face. Their weighted mean is steadier than the best alone."""
    found: list[Detection] = []
    while len(cells) and len(found) < MAX_FACES and (best := cells[cells[:, 0].argmax()])[0] >= threshold:
        distance = np.hypot(*(cells[:, 1:3] - best[1:3]).T) / np.maximum(cells[:, 4], best[4])
        voters = cells[(distance < 0.2) & (cells[:, 0] > 0.6 * best[0])]
        weights = voters[:, 0] ** 4
        mean = weights @ voters[:, 1:] / weights.sum()
        x, y, w, h = mean[:4].tolist()
        found.append(Detection(Box(x - w / 2, y - h / 2, w, h), mean[4:].reshape(5, 2), float(best[0])))
        cells = cells[distance >= 0.45]
    return found
