"""Similarity transforms, mirror images and directions."""

from dataclasses import replace

import cv2
import numpy as np

from biover.types.faces import Face, Floats

#: Where ArcFace-style networks expect the five landmarks, in a 112 px square.
FRONTAL = np.array(
    [[38.2946, 51.6963], [73.5318, 51.5014], [56.0252, 71.7366], [41.5493, 92.3655], [70.7299, 92.2041]]
)
#: Their order once a face is mirrored: the eyes change places, and so do the mouth's corners.
MIRRORED = [1, 0, 2, 4, 3]


def similarity(source: Floats, target: Floats) -> Floats:
    """The 2x3 rotation, scale and shift that best takes the known points of `source` to `target`."""
    a, b = source @ (1, 1j), target @ (1, 1j)
    known = np.isfinite(a + b)
    a, b = a[known], b[known]
    middle = a.sum() / len(a)
    centred = a - middle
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


def mirror_landmarks(landmarks: Floats, width: int) -> Floats:
    """Where landmarks lie in the mirror image of a picture that wide."""
    return landmarks[MIRRORED] * (-1, 1) + (width - 1, 0)


def mirrored_face(face: Face) -> Face:
    image = np.asarray(cv2.flip(face.image, 1), np.uint8)
    landmarks = mirror_landmarks(face.landmarks, face.image.shape[1])
    return Face(image, landmarks, replace(face.condition, yaw=-face.condition.yaw), face.view)


def unit(vectors: Floats) -> Floats:
    """Each row scaled to a length of 1."""
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-30)[..., None]
