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


def resize(image: Image, scale: float) -> Image:
    """Resize without aliasing. Halving is far quicker than area averaging by any other factor."""
    while scale <= 0.5 and min(image.shape[:2]) > 1:
        even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
        image, scale = (
            np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)),
            2 * scale,
        )
    if scale == 1 or min(image.shape[:2]) * scale < 1:
        return image
    interpolation = cv2.INTER_LINEAR if scale < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(image, None, fx=scale, fy=scale, interpolation=interpolation))


def warp(
    image: Image, matrix: Floats, width: int, height: int | None = None, border: int = cv2.BORDER_REPLICATE
) -> Image:
    """Apply a transform without aliasing: a large face is first shrunk by area averaging."""
    height = height or width
    zoom = np.sqrt(abs(matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]))
    if (shrink := 2 ** int(np.log2(1.35 / zoom))) > 1:
        image, matrix = _shrink_about(image, matrix, shrink, width, height)
    flags = cv2.INTER_CUBIC if zoom > 1.3 else cv2.INTER_LINEAR
    return np.asarray(cv2.warpAffine(image, matrix, (width, height), flags=flags, borderMode=border))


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
    small = resize(image[low[1] : high[1], low[0] : high[0]], 1 / shrink)
    origin = transform(matrix, low + (shrink - 1) / 2)
    return small, np.column_stack([matrix[:, :2] * shrink, origin])
