"""Histograms of gradient direction, which change little with the light."""

import functools

import numpy as np
from numpy.typing import NDArray

from biover.types.faces import Floats, Image

DIRECTIONS = 8
_ANGLES = 2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS
# |g| (cos(angle to the direction) - cos(spacing)), cut off at 0, shares a gradient between two directions.
_VOTES = np.array([(np.cos(angle), np.sin(angle), -np.cos(_ANGLES[1])) for angle in _ANGLES], np.float32)

CELL = 4  # pixels
_TENT = np.array([1, 3, 5, 7, 7, 5, 3, 1], np.float32) / 32
_PIXELS_A_STEP = 1 << 15  # keeps the votes in the processor's cache


def histograms(images: Image | Floats, floor: float = 0.5) -> Floats:
    """From grey (images, height, width) to (images, directions, height / 4, width / 4), of even contrast.

    `floor` is the gradient strength below which a region counts as flat.
    """
    count, height, width = images.shape
    # With the images in one column and a margin on each, strips of any height can be worked alone.
    rows, columns = _edged(height, 5), _edged(width, 3)
    column = images.take(rows, axis=1).take(columns, axis=2).reshape(-1, width + 6)
    strip = CELL * max(_PIXELS_A_STEP // (CELL * width), 4)
    padded = np.concatenate([column, column[-6:]], dtype=np.float32)
    strips = [_cells(padded[top : top + strip + 6]) for top in range(0, len(column), strip)]
    cells = np.concatenate(strips, axis=1).reshape(DIRECTIONS, count, -1, width // CELL)[:, :, :-2]
    contrast = _neighbours(height // CELL) @ cells.sum(axis=0) @ _neighbours(width // CELL).T
    return np.sqrt(cells / (contrast + floor)).swapaxes(0, 1)


def _cells(strip: Floats) -> Floats:
    x, y = strip[1:-1, 2:] - strip[1:-1, :-2], strip[2:, 1:-1] - strip[:-2, 1:-1]
    votes = _VOTES @ np.stack([x, y, np.sqrt(x * x + y * y)]).reshape(3, -1)
    np.maximum(votes, 0, out=votes)
    halves = _TENT.reshape(2, CELL)
    rows = halves @ votes.reshape(DIRECTIONS, -1, CELL, x.shape[1])
    rows = rows[:, :-1, 0] + rows[:, 1:, 1]
    first, second = (halves @ rows.reshape(-1, CELL).T).reshape(2, *rows.shape[:2], -1)
    return first[..., :-1] + second[..., 1:]


@functools.lru_cache(64)
def _edged(side: int, after: int) -> NDArray[np.intp]:
    return np.arange(-3, side + after).clip(0, side - 1)


@functools.lru_cache(64)
def _neighbours(cells: int) -> Floats:
    """Triangular averaging windows, a row each."""
    weights = np.maximum(2.5 - abs(np.arange(cells) - np.arange(cells)[:, None]), 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
