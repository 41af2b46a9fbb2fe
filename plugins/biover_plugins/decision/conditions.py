"""Probe conditions as points, and the part of that space that a calibration has seen."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from biover import Condition, Floats

AMPLE_SIZE = 112  # px; a larger face tells a system no more
CELL = 1 / 3
ENOUGH = 3  # probes in a cell before it counts as seen

#: The exponents of each term of a cubic in the four axes, lowest degree first.
POWERS = np.array(sorted((p for p in itertools.product((3, 2, 1, 0), repeat=4) if sum(p) <= 3), key=sum))
DEGREES = POWERS.sum(axis=1).astype(np.float64)


def as_points(conditions: Sequence[Condition]) -> Floats:
    """A row for each probe. One unit is half the size, 40 degrees or 0.4 of sharpness, towards the poorer.

    Fusing frames moves strangers' scores little, so from one frame to many is half a unit.
    """
    size, yaw, sharpness, frames = np.array([(c.size, c.yaw, c.sharpness, c.frames) for c in conditions]).T
    smallness = np.log2(AMPLE_SIZE / np.clip(size, 1, AMPLE_SIZE))
    return np.column_stack([smallness, np.abs(yaw) / 40, (1 - sharpness) / 0.4, (1 - 1 / frames) / 2])


@dataclass(frozen=True, eq=False)
class Coverage:
    """The conditions of the calibration's probes: their range, their mean, and the grid cells they fill."""

    low: Floats
    mean: Floats
    high: Floats
    cells: Floats

    @classmethod
    def of(cls, points: Floats) -> Self:
        cells, counts = np.unique(np.round(points / CELL), axis=0, return_counts=True)
        low, high = np.quantile(points, [0.005, 0.995], axis=0)
        return cls(low, points.mean(axis=0), high, cells[counts >= min(ENOUGH, counts.max())] * CELL)

    def terms(self, points: Floats) -> Floats:
        """The value of each monomial of `POWERS` at each point. No trend runs on past the range."""
        centred = np.clip(points, self.low, self.high) - self.mean
        return (centred[:, None, :] ** POWERS).prod(axis=2)

    def beyond(self, points: Floats) -> Floats:
        """How far each point lies outside the nearest cell that was seen, along each axis."""
        nearest = (np.square(self.cells).sum(axis=1) - 2 * points @ self.cells.T).argmin(axis=1)
        offset = points - self.cells[nearest]
        return offset - np.clip(offset, -CELL / 2, CELL / 2)
