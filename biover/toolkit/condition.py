"""Measuring a face's pose, size and sharpness."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from biover.toolkit.geometry import FRONTAL, complete, similarity, transform
from biover.toolkit.warps import warp
from biover.types.faces import Condition, Detection, Face, Floats, Image

_DETAILED = 112  # px; an aligned face this large has all the detail that sharpness reads
_ROUNDING = 1 / 3  # the edge energy of rounding to 8 bits, which a smeared face has too
# An average face, in units of the drop from the eyes to the mouth.
_EYE_DISTANCE, _NOSE_DROP, _NOSE_DEPTH = 0.9, 0.57, 0.5


def aligned_face(
    image: Image, detection: Detection, matrix: Floats, size: int, border: int = cv2.BORDER_REPLICATE
) -> Face:
    """The face that `matrix` cuts out of the picture, with its measured condition."""
    landmarks = complete(detection.landmarks)
    aligned, placed = warp(image, matrix, size, border=border), transform(matrix, landmarks)
    sharp = sharpness(aligned, placed) if size >= _DETAILED else sharpness(image, landmarks)
    return Face(aligned, placed, Condition(*pose(landmarks), float(detection.box.height), sharp))


def quality_weights(conditions: Sequence[Condition]) -> Floats:
    """What each frame's `quality` measure makes it worth beside the others of its probe."""
    return np.array([max(one.measures.get("quality", 1), 1e-3) ** 2 for one in conditions], np.float32)


def pose(landmarks: Floats) -> tuple[float, float]:
    """Yaw and pitch in degrees, from where the nose lies against the line from the eyes to the mouth."""
    left, right, nose, *corners = (complex(x, y) for x, y in landmarks.tolist())
    eyes = (left + right) / 2
    down = sum(corners) / 2 - eyes
    # Multiplying by this puts the eyes at 0 and the mouth at 1j.
    upright = 1j * down.conjugate() / max(abs(down) ** 2, 1e-9)
    tip, width = (nose - eyes) * upright, abs(((right - left) * upright).real)
    yaw = math.atan2(tip.real / _NOSE_DEPTH, width / _EYE_DISTANCE)
    return math.degrees(yaw), math.degrees(math.atan((_NOSE_DROP - tip.imag) / _NOSE_DEPTH))


def sharpness(image: Image, landmarks: Floats) -> float:
    """The share of the inner face's edge strength that a slight blur takes away, scaled to 0..1."""
    inner = warp(image, similarity(landmarks, FRONTAL - (24, 36)), 64)
    grey = cv2.cvtColor(inner, cv2.COLOR_RGB2GRAY).astype(np.float32)
    blurred = np.asarray(cv2.GaussianBlur(grey, (0, 0), 1.5), np.float32)
    before, after = _edge_strength(grey, _ROUNDING), _edge_strength(blurred, 0)
    return min(max((1 - after / before) / 0.5, 0.0), 1.0) if before > 0 else 0.0


def _edge_strength(grey: Floats, noise: float) -> float:
    inner = grey[3:-3, 3:-3]  # the blur's own border would count as lost detail
    squares = cv2.norm(inner[1:], inner[:-1]) ** 2 + cv2.norm(inner[:, 1:], inner[:, :-1]) ** 2
    return math.sqrt(max(squares / inner[1:].size - noise, 0))
