"""How far the nose moves against the rest of the face, between two frames.

However a print is moved, tilted or gently bent, a face on it moves nearly as a plane does. A real nose stands
out of the face, so when the head turns it outruns the eyes, cheeks and mouth around it.
"""

import cv2
import numpy as np

from biover import FaceCrop, Floats, Image
from biover.toolkit import FRONTAL, complete, similarity, warp

SIDE = 112  # px, of the patches; `FRONTAL` is in this frame

_GRID = np.array([(x, y) for y in range(36, 105, 3) for x in range(24, 89, 3)])
_PLANE = np.column_stack([np.ones(len(_GRID)), _GRID - FRONTAL[2]])
_FROM_NOSE = np.hypot(*((_GRID - FRONTAL[2]) / (1, 1.1)).T)
_NOSE, _AROUND = _FROM_NOSE <= 8, _FROM_NOSE >= 17


def patch(crop: FaceCrop) -> Image:
    """The face in grey, at even contrast."""
    matrix = similarity(complete(crop.detection.landmarks), FRONTAL)
    grey = np.asarray(cv2.cvtColor(warp(crop.image, matrix, SIDE), cv2.COLOR_RGB2GRAY), np.float32)
    detail = cv2.GaussianBlur(grey, (0, 0), 0.8) - cv2.GaussianBlur(grey, (0, 0), 6)
    return np.clip(128 + 40 * detail / (detail[36:100, 28:84].std() + 1), 0, 255).astype(np.uint8)


def parallax(first: Image, second: Image) -> float:
    """Sideways, in pixels of the patches."""
    shifts = _flow(first, second)[_GRID[:, 1], _GRID[:, 0], 0]
    plane = np.linalg.lstsq(_PLANE[_AROUND], shifts[_AROUND], rcond=None)[0]
    return abs(float(np.median((shifts - _PLANE @ plane)[_NOSE])))


def _flow(first: Image, second: Image) -> Floats:
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    search.setFinestScale(0)
    search.setPatchSize(10)
    search.setPatchStride(5)
    search.setGradientDescentIterations(12)
    search.setVariationalRefinementIterations(2)
    return np.asarray(search.calc(first, second, np.empty(0, np.float32)), np.float32)
