"""The faces in YuNet's output grids."""

import functools
import math

import numpy as np

from biover import Box, Detection, Floats
from biover_plugins.detection.heads import STRIDES

MAX_FACES = 200


def read_faces(cells: Floats, shape: tuple[int, int], threshold: float) -> list[Detection]:
    """The faces in the cells of a picture of that height and width, most confident first."""
    # A cell's confidence is the geometric mean of two sigmoids, and a sigmoid is less than the exponential
    # of its logit. So the object's logit alone rules out nearly every cell.
    seeing = np.flatnonzero(cells[:, 1] > 2 * math.log(threshold / 2))
    rows = cells[seeing].astype(float)
    confidence = np.sqrt((1 + np.tanh(rows[:, :2] / 2)).prod(axis=1)) / 2
    origins, strides = _layout(*shape)
    places = rows[:, 2:] + origins[seeing]
    places[:, 2:4] = np.exp(places[:, 2:4])
    return _weighted_nms(confidence, places * strides[seeing], threshold)


@functools.lru_cache(maxsize=16)
def _layout(height: int, width: int) -> tuple[Floats, Floats]:
    """Each cell's origin, in cells, and its stride, in pixels. A box's size has no origin."""
    grids = [
        np.indices((height // step, width // step), np.float32)[::-1].reshape(2, -1).T for step in STRIDES
    ]
    origins = np.tile(np.concatenate(grids), 7)
    origins[:, 2:4] = 0
    return origins, np.repeat(np.array(STRIDES, np.float32), list(map(len, grids)))[:, None]


def _weighted_nms(confidence: Floats, places: Floats, threshold: float) -> list[Detection]:
    """Several cells answer for each face. Their weighted mean is steadier than the best alone."""
    found: list[Detection] = []
    while len(places) and len(found) < MAX_FACES:
        best = confidence.argmax()
        if confidence[best] < threshold:
            break
        distance = np.hypot(*(places[:, :2] - places[best, :2]).T) / np.maximum(places[:, 3], places[best, 3])
        weights = confidence**4 * ((distance < 0.2) & (confidence > 0.6 * confidence[best]))
        mean = weights @ places / weights.sum()
        x, y, w, h = mean[:4].tolist()
        box = Box(x - w / 2, y - h / 2, w, h)
        found.append(Detection(box, mean[4:].reshape(5, 2), float(confidence[best])))
        others = distance >= 0.45
        confidence, places = confidence[others], places[others]
    return found
