"""A space for feature vectors in which traits, damage and studios count for little."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from biover import Condition, Features, Floats, State
from biover.toolkit import unit

LARGE_PX, SMALL_PX = 80, 24
MAX_VIEW_PX = 40  # a synthetic view this small stands for a distant camera


def smallness(conditions: Sequence[Condition]) -> Floats:
    """From 0 for a large face to 1 for a tiny one."""
    sizes = np.array([condition.size for condition in conditions], np.float32).clip(SMALL_PX, LARGE_PX)
    return np.log(LARGE_PX / sizes) / np.float32(np.log(LARGE_PX / SMALL_PX))


def size_terms(small: Floats) -> Floats:
    """The mean face is a quadratic in smallness."""
    return np.column_stack([np.ones_like(small), small, small**2])


def product(rows: Floats, matrix: Floats) -> Floats:
    """A claim's few rows go one by one: a larger product wakes BLAS's threads, which starve a network's."""
    return (rows[:, None] @ matrix)[:, 0] if len(rows) < 16 else rows @ matrix


@dataclass(frozen=True, eq=False)
class Points:
    """A row for each face or person. Without a feature map, its two arrays have no columns."""

    embedding: Floats
    map: Floats
    whitened: Floats  # the map, scaled so that clean faces vary alike in every direction
    traits: Floats  # the embedding's cosine with the mean shift of each trait and kind of damage

    def pooled(self, weights: Floats, starts: NDArray[np.intp]) -> "Points":
        """The weighted mean of each run of rows. A run with no weight gives zeros."""
        totals = np.maximum(np.add.reduceat(weights, starts), 1e-9)[:, None]
        embedding, feature_map, whitened, traits = (
            np.add.reduceat(rows * weights[:, None], starts) / totals
            for rows in (self.embedding, self.map, self.whitened, self.traits)
        )
        return Points(unit(embedding), unit(feature_map), whitened, traits)


class Space:
    def __init__(self, state: State) -> None:
        self._arrays = {name: array.astype(np.float32) for name, array in state.items()}

    @functools.cached_property
    def _boundary(self) -> int:
        return len(self._arrays["embedding"])

    def place(self, rows: Features) -> Points:
        arrays, boundary = self._arrays, self._boundary
        centred = (
            unit_parts(rows.vectors, boundary) - size_terms(smallness(rows.conditions)) @ arrays["means"]
        )
        embedding, feature_map = centred[:, :boundary], centred[:, boundary:]
        components = product(feature_map, arrays["basis"])
        return Points(
            embedding=unit(product(embedding, arrays["embedding"])),
            map=unit(product(components, arrays["map"])),
            whitened=components * arrays["whitening"],
            traits=product(unit(embedding), arrays["traits"]),
        )


def unit_parts(vectors: Floats, boundary: int) -> Floats:
    return np.hstack([unit(vectors[:, :boundary]), unit(vectors[:, boundary:])], dtype=np.float32)
