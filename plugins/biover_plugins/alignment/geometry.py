"""Similarity transforms between landmark sets."""

import numpy as np

from biover import Floats

#: Where ArcFace-style networks expect the five landmarks, in a 112 px square.
FRONTAL = np.array(
    [[38.2946, 51.6963], [73.5318, 51.5014], [56.0252, 71.7366], [41.5493, 92.3655], [70.7299, 92.2041]]
)


def similarity(source: Floats, target: Floats) -> Floats:
    """The 2x3 rotation, scale and shift that best takes the known points of `source` to `target`."""
    a, b = source @ (1, 1j), target @ (1, 1j)
    a, b = a[known := np.isfinite(a + b)], b[known]
    centred = a - (middle := a.sum() / len(a))
    turn = np.vdot(centred, b) / np.vdot(centred, centred)
    shift = b.sum() / len(b) - turn * middle
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def transform(matrix: Floats, points: Floats) -> Floats:
    return points @ matrix[:, :2].T + matrix[:, 2]


def complete(landmarks: Floats) -> Floats:
    """The landmarks, with any that are unknown put where a frontal face has them."""
    if np.isfinite(landmarks).all():
        return landmarks
    return np.where(np.isnan(landmarks), transform(similarity(FRONTAL, landmarks), FRONTAL), landmarks)
