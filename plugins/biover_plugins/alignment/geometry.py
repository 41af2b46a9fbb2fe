"""Similarity transforms between landmark sets, and the warp that applies one."""

import cv2
import numpy as np

from biover import Floats, Image

#: Where ArcFace-style networks expect the five landmarks, in a 112 px square.
FRONTAL = np.array(
    [[38.2946, 51.6963], [73.5318, 51.5014], [56.0252, 71.7366], [41.5493, 92.3655], [70.7299, 92.2041]]
)


def similarity(source: Floats, target: Floats) -> Floats:
    """The 2x3 rotation, scale and shift that best takes the known points of `source` to `target`."""
    known = np.isfinite(source + target).all(axis=1)
    a, b = source[known] @ (1, 1j), target[known] @ (1, 1j)
    turn = np.vdot(a - a.mean(), b - b.mean()) / np.vdot(a - a.mean(), a - a.mean())
    shift = b.mean() - turn * a.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def transform(matrix: Floats, points: Floats) -> Floats:
    return points @ matrix[:, :2].T + matrix[:, 2]


def complete(landmarks: Floats) -> Floats:
    """The landmarks, with any that are unknown put where a frontal face has them."""
    if np.isfinite(landmarks).all():
        return landmarks
    return np.where(np.isnan(landmarks), transform(similarity(FRONTAL, landmarks), FRONTAL), landmarks)


def warp(image: Image, matrix: Floats, width: int, height: int | None = None) -> Image:
    """Apply a transform without aliasing: a large face is first shrunk by area averaging."""
    height = height or width
    shrink = int(1 / np.sqrt(abs(np.linalg.det(matrix[:, :2]))) + 0.35)
    if shrink > 1:
        image, matrix = _shrink_about(image, matrix, shrink, width, height)
    return np.asarray(
        cv2.warpAffine(
            image, matrix, (width, height), flags=cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
    )


def _shrink_about(image: Image, matrix: Floats, shrink: int, width: int, height: int) -> tuple[Image, Floats]:
    """Only the part of the picture that the warp reads, made smaller, and the transform that fits it."""
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]], np.float64)
    reach, limit = (
        transform(np.asarray(cv2.invertAffineTransform(matrix)), corners),
        np.array(image.shape[1::-1]),
    )
    low = np.clip(reach.min(axis=0) - shrink, 0, limit).astype(int)
    size = (np.clip(reach.max(axis=0) + 2 * shrink, 0, limit).astype(int) - low) // shrink
    if size.min() < 1:
        return image, matrix
    high = low + size * shrink
    small = cv2.resize(image[low[1] : high[1], low[0] : high[0]], size.tolist(), interpolation=cv2.INTER_AREA)
    origin = transform(matrix, low + (shrink - 1) / 2)
    return np.asarray(small), np.column_stack([matrix[:, :2] * shrink, origin])
