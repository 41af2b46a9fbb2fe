"""Totals over comparisons, as they would come out had other people been drawn.

Comparisons that share a person are far from independent, so people are drawn, with replacement, and not
pairs. A non-mated pair weighs as the product of its two people's weights. Working that out for each draw
would cost a pass over every comparison; instead a total is scaled once by how its references were drawn and
once by how its probes were, which agrees to first order and needs only each person's share of it.
"""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from biover.evaluation.comparisons import Flags, Indices, strips
from biover.types.faces import Floats

DRAWS = 400
MAX_UNITS = 1000  # more people than this are drawn in random blocks


@functools.lru_cache(maxsize=2)
def draw_people(count: int) -> tuple[Floats, Indices]:
    """How often each unit is drawn (once each, then `DRAWS` rows at random), and the unit of each person."""
    rng, units = np.random.default_rng(0), min(count, MAX_UNITS)
    draws = rng.multinomial(units, np.full(units, 1 / units), DRAWS)
    return np.vstack([np.ones(units), draws]), rng.permutation(count) % units


class Resampler:
    """In what each method returns, the first row is for the people as they are, and the rest for draws."""

    def __init__(self, reference_people: Indices, probe_people: Indices) -> None:
        people, index = np.unique(np.concatenate([reference_people, probe_people]), return_inverse=True)
        self._weights, units = draw_people(len(people))
        self._count = self._weights.shape[1]
        self._rows, self._columns = np.split(units[index], [len(reference_people)])
        self._mated = np.nonzero(reference_people[:, None] == probe_people)

    def mated_totals(self, values: Floats | Flags) -> Floats:
        """The sum of a value for each mated pair, given in the order of `table[mated]`."""
        return self._weights @ np.bincount(self._rows[self._mated[0]], values, self._count)

    def non_mated_totals(self, strip_of: Callable[[slice], Floats | Flags]) -> Floats:
        """The sum of a table that is zero at the mated pairs, given a strip of columns at a time."""
        by_reference, by_probe = np.zeros((2, self._count))
        for columns in strips((len(self._rows), len(self._columns))):
            strip = strip_of(columns)
            by_reference += np.bincount(self._rows, strip.sum(axis=1), self._count)
            by_probe += np.bincount(self._columns[columns], strip.sum(axis=0), self._count)
        return self._combine(by_reference, by_probe)

    def histograms(
        self, table: Floats, mated: Flags, edges: Floats, failure: float = -np.inf
    ) -> tuple[Floats, Floats]:
        """Counts of non-mated and of mated values from each edge to the next, with `failure` for NaN."""
        shape = self._count, len(edges)
        by_reference, by_probe, by_person = np.zeros((3, *shape))
        for columns in strips(table.shape):
            strip = table[:, columns]
            bins = edges[1:].searchsorted(np.where(np.isnan(strip), failure, strip), side="right")
            rows, own = self._rows[:, None] * len(edges) + bins, mated[:, columns]
            by_reference += _tally(rows, shape)
            by_probe += _tally(self._columns[columns] * len(edges) + bins, shape)
            by_person += _tally(rows[own], shape)
        return self._combine(by_reference - by_person, by_probe - by_person), self._weights @ by_person

    def _combine(self, by_reference: Floats, by_probe: Floats) -> Floats:
        drawn = self._weights @ by_reference
        return drawn * (self._weights @ by_probe) / np.where(drawn[0] > 0, drawn[0], 1)


def _tally(cells: Indices, shape: tuple[int, int]) -> NDArray[np.intp]:
    return np.bincount(cells.ravel("K"), minlength=shape[0] * shape[1]).reshape(shape)
