"""A face as overlapping patches of gradient histograms, at two scales."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from biover import Floats, Image
from biover.toolkit import CELL, histograms

_CELLS = 6  # a patch's side
_SCALES = ((96, 3), (48, 2))  # the face's side in pixels, and the step between patches in cells


def describe(greys: Sequence[Image]) -> Floats:
    """(patches, faces, histogram bins)"""
    scales = []
    for side, step in _SCALES:
        resized = [cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA) for grey in greys]
        cells = histograms(np.array(resized, np.uint8))
        windows = sliding_window_view(cells, (_CELLS, _CELLS), axis=(2, 3))[:, :, ::step, ::step]
        scales.append(windows.transpose(2, 3, 0, 1, 4, 5).reshape(-1, len(greys), cells.shape[1] * _CELLS**2))
    return np.concatenate(scales)


def left_half() -> list[int]:
    """The patches that say all there is about a symmetrical face."""
    across = [(side // CELL - _CELLS) // step + 1 for side, step in _SCALES]
    return np.flatnonzero(np.concatenate([np.tile(2 * np.arange(n) < n, n) for n in across])).tolist()


def degraded(grey: Image, rng: np.random.Generator) -> Image:
    """The face as a poor camera and an unsure detector would give it."""
    side, small = len(grey), int(rng.integers(30, 80))
    matrix = cv2.getRotationMatrix2D((side / 2, side / 2), rng.normal(0, 1.5), rng.normal(1, 0.025))
    matrix[:, 2] = matrix[:, 2] + rng.normal(0, 0.012 * side, 2)
    moved = cv2.warpAffine(grey, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)
    soft = cv2.GaussianBlur(cv2.resize(moved, (small, small), interpolation=cv2.INTER_AREA), (0, 0), 0.7)
    noisy = np.clip(soft + rng.normal(0, 2, soft.shape), 0, 255).astype(np.uint8)
    return np.asarray(cv2.resize(noisy, (side, side)))
