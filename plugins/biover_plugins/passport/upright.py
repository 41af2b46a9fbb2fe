"""Which way up a face is, from its pixels. A detector may put level landmarks on a tilted face."""

import functools
import math

import cv2
import numpy as np

from biover import Detection, Floats, Image
from biover.toolkit import shrunk

_SIDE, _FACE = 64, 48  # px, of the sample and of the face in it
_MIDDLE = (_SIDE - 1) / 2
_SYMMETRIC = 0.65  # the least correlation with its mirror image at which a face's axis is believed


def eye_roll(detection: Detection) -> float:
    """Degrees clockwise."""
    across, down = detection.landmarks[1] - detection.landmarks[0]
    return math.degrees(math.atan2(down, across))


def measure_roll(image: Image, detection: Detection) -> float:
    """Degrees clockwise. A face that is turned aside or unevenly lit is left to its landmarks."""
    symmetry = functools.cache(functools.partial(_symmetry, _sample(image, detection)))
    roll = max(range(-40, 41, 8), key=symmetry)
    for step in 4, 2, 1:
        roll = max(roll, roll - step, roll + step, key=symmetry)
    return roll if symmetry(roll) >= _SYMMETRIC else eye_roll(detection)


def looks_upright(image: Image, detection: Detection) -> bool:
    """A sideways face is not symmetric, and an upturned one has its eyes' edges where the cheeks belong."""
    sample = _sample(image, detection)
    edges = np.abs(np.diff(sample[:, np.r_[18:27, 37:46]], axis=0))
    eyes, cheeks = edges[18:30].mean(), edges[34:46].mean()
    return bool(eyes > 1.2 * cheeks) and any(_symmetry(sample, roll) > 0.45 for roll in (0, -4, 4))


def levelled(image: Image, detection: Detection, roll: float) -> Image:
    matrix = cv2.getRotationMatrix2D(detection.box.centre, roll, 1)
    size = image.shape[1::-1]
    return np.asarray(
        cv2.warpAffine(image, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    )


def _sample(image: Image, detection: Detection) -> Floats:
    """The face's features without its shading."""
    shrink = max(int(detection.box.height / _FACE), 1)
    rows, columns = detection.box.grown(1.5).window(*image.shape[1::-1])
    box = detection.moved(1, -columns.start, -rows.start).moved(1 / shrink).box
    (x, y), scale = box.centre, _FACE / box.height
    y += 0.05 * box.height
    matrix = np.array([[scale, 0, _MIDDLE - scale * x], [0, scale, _MIDDLE - scale * y]])
    grey = shrunk(np.asarray(cv2.cvtColor(image[rows, columns], cv2.COLOR_RGB2GRAY)), shrink)
    sample = cv2.warpAffine(grey, matrix, (_SIDE, _SIDE), borderMode=cv2.BORDER_REPLICATE)
    light = np.log(sample.astype(np.float32) + 16)
    return np.subtract(
        cv2.GaussianBlur(light, (0, 0), 0.7), cv2.GaussianBlur(light, (0, 0), 3), dtype=np.float32
    )


def _symmetry(sample: Floats, roll: int) -> float:
    """The best correlation of the face, turned back by `roll`, with its mirror image."""
    matrix = cv2.getRotationMatrix2D((_MIDDLE, _MIDDLE), roll, 1)
    level = cv2.warpAffine(sample, matrix, (_SIDE, _SIDE))[16:48]
    return float(cv2.matchTemplate(level[:, 8:56], level[:, 47:15:-1], cv2.TM_CCOEFF_NORMED).max())
