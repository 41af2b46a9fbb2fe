"""The eight conditions that have statistics of their own: four sizes, frontal and turned."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from biover import Condition, Floats

OCTAVES, YAWS = np.log2([24, 36, 56, 112]), np.array([5.0, 50.0])

#: A row for each condition: log2 of the face's height, and degrees of yaw to either side.
ANCHORS = np.array(list(itertools.product(OCTAVES, YAWS)))
REFERENCE = len(ANCHORS) - len(YAWS)  # large and frontal


def as_points(conditions: Sequence[Condition]) -> Floats:
    """The conditions as rows like those of `ANCHORS`, held within their range."""
    points = np.array([(math.log2(max(condition.size, 1)), abs(condition.yaw)) for condition in conditions])
    return np.minimum(np.maximum(points, ANCHORS[0]), ANCHORS[-1])


def blend(points: Floats) -> Floats:
    """For each point, the weight of each anchor in a linear interpolation."""
    by_size, by_yaw = _knot_weights(points[:, 0], OCTAVES), _knot_weights(points[:, 1], YAWS)
    return (by_size[:, :, None] * by_yaw[:, None, :]).reshape(len(points), -1)


def _knot_weights(values: Floats, knots: Floats) -> Floats:
    steps = np.arange(len(knots))
    positions = np.interp(values, knots, steps)
    return np.maximum(1 - np.abs(positions[:, None] - steps), 0)


def nearest(points: Floats) -> NDArray[np.intp]:
    return np.abs(points[:, None] - ANCHORS).sum(axis=2).argmin(axis=1)


def nearest_anchor(condition: Condition) -> int:
    return int(nearest(as_points([condition]))[0])
