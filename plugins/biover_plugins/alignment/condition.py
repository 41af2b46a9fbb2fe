"""Measuring a face's pose, size and sharpness."""

import cv2
import numpy as np

from biover import Condition, Detection, Face, Floats, Image
from biover_plugins.alignment.geometry import FRONTAL, complete, similarity, transform, warp


def aligned_face(
    image: Image,
    detection: Detection,
    matrix: Floats,
    width: int,
    height: int | None = None,
    border: int = cv2.BORDER_REPLICATE,
) -> Face:
    """The face that `matrix` cuts out of the picture, with its measured condition."""
    landmarks = complete(detection.landmarks)
    yaw, pitch = pose(landmarks)
    condition = Condition(yaw, pitch, float(detection.box.height), sharpness(image, landmarks))
    return Face(warp(image, matrix, width, height, border), transform(matrix, landmarks), condition)


def pose(landmarks: Floats) -> tuple[float, float]:
    """Yaw and pitch in degrees, from where the nose lies against the line from the eyes to the mouth."""
    eyes, nose, mouth = landmarks[:2].mean(axis=0), landmarks[2], landmarks[3:].mean(axis=0)
    down = mouth - eyes
    right = np.array([down[1], -down[0]])
    length = max(float(down @ down), 1e-9)
    aside, along = (nose - eyes) @ right / length, (nose - eyes) @ down / length
    width = abs((landmarks[1] - landmarks[0]) @ right) / length
    yaw = np.degrees(np.arctan2(aside / _NOSE_DEPTH, width / _EYE_DISTANCE))
    pitch = np.degrees(np.arctan((_NOSE_DROP - along) / _NOSE_DEPTH))
    return float(yaw), float(pitch)


# An average face, in units of the drop from the eyes to the mouth.
_EYE_DISTANCE, _NOSE_DROP, _NOSE_DEPTH = 0.9, 0.57, 0.5


_ROUNDING = 1 / 3  # the edge energy of rounding to 8 bits, which a smeared face has too


def sharpness(image: Image, landmarks: Floats) -> float:
    """The share of the inner face's edge strength that a slight blur takes away, scaled to 0..1."""
    inner = warp(image, similarity(landmarks, FRONTAL - (24, 36)), 64)
    grey = cv2.cvtColor(inner, cv2.COLOR_RGB2GRAY).astype(np.float32)
    blurred = np.asarray(cv2.GaussianBlur(grey, (0, 0), 1.5), np.float32)
    before, after = _edge_strength(grey, _ROUNDING), _edge_strength(blurred, 0)
    return float(np.clip((1 - after / before) / 0.5, 0, 1)) if before > 0 else 0.0


def _edge_strength(grey: Floats, noise: float) -> float:
    inner = grey[3:-3, 3:-3]  # the blur's own border would count as lost detail
    energy = np.square(np.diff(inner, axis=0)).mean() + np.square(np.diff(inner, axis=1)).mean()
    return float(np.sqrt(max(energy - noise, 0)))
