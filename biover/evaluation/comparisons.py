"""Every reference against every probe, decided as `verify` would."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from biover.evaluation.acquisition import Acquired
from biover.evaluation.trials import Entry, is_readable
from biover.types.faces import Floats
from biover.verification.system import System

Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

_CELLS_COUNTED = 1 << 18  # at once; few enough to stay in the processor's cache
_CELLS_SCORED = 1 << 20  # more, since a scorer prepares the references anew for each call
_MAX_PROBES = 2048


@dataclass(frozen=True, eq=False)
class Side:
    """The references, or the probes, of a table of comparisons."""

    people: Indices  # a pair is mated when these are equal
    read: Flags  # false where a file is missing or damaged, which says nothing of the system
    acquired: Flags
    reasons: NDArray[np.object_]  # why each one supports no answer; empty when it does

    @classmethod
    def of(cls, people: Indices, acquired: Sequence[bool], reasons: Sequence[str]) -> Self:
        return cls(people, np.ones(len(people), bool), np.array(acquired), np.array(reasons, object))

    def with_unread(self, entries: Sequence[Entry]) -> Self:
        """With the entries marked that failed for want of a picture."""
        read = [done or is_readable(entry) for entry, done in zip(entries, self.acquired, strict=True)]
        return replace(self, read=np.array(read))

    @property
    def usable(self) -> Flags:
        return self.reasons == ""

    def __getitem__(self, chosen: Indices) -> "Side":
        return Side(self.people[chosen], self.read[chosen], self.acquired[chosen], self.reasons[chosen])


@dataclass(frozen=True, eq=False)
class Comparisons:
    """A row for each reference and a column for each probe. What could not be worked out is NaN."""

    references: Side
    probes: Side
    score: Floats
    fmr: Floats
    log10_lr: Floats
    matches: Flags
    inconclusive: Flags  # besides whole rows and columns, a pair may be so

    @property
    def mated(self) -> Flags:
        return self.references.people[:, None] == self.probes.people

    @property
    def decided(self) -> Flags:
        return self.references.usable[:, None] & self.probes.usable

    def without_unread(self) -> "Comparisons":
        return self.among(np.flatnonzero(self.references.read), np.flatnonzero(self.probes.read))

    def among(self, rows: Indices, columns: Indices) -> "Comparisons":
        if (len(rows), len(columns)) == self.score.shape:
            return self
        cells = np.ix_(rows, columns)
        figures = self.score[cells], self.fmr[cells], self.log10_lr[cells]
        outcomes = self.matches[cells], self.inconclusive[cells]
        return Comparisons(self.references[rows], self.probes[columns], *figures, *outcomes)


def compare_all(system: System, acquired: Acquired, people: Indices, fmr: float) -> Comparisons:
    """`people` gives, for each probe, the row of its own reference."""
    shape = len(acquired.references), len(acquired.captures)
    # Column-major, since the tables are filled, counted and written a few probes at a time.
    score, rate, log10_lr = (np.full(shape, np.nan, order="F") for _ in range(3))
    matches, inconclusive = np.zeros(shape, bool, order="F"), np.ones(shape, bool, order="F")
    doubts: list[str] = []
    rows, templates = acquired.enrolled, acquired.templates
    for columns in scoring_strips(shape):
        decisions = system.decide(templates, acquired.captures[columns], fmr=fmr)
        score[rows, columns], rate[rows, columns] = decisions.score, decisions.fmr
        log10_lr[rows, columns], matches[rows, columns] = decisions.log10_lr, decisions.matches
        inconclusive[rows, columns] = decisions.inconclusive
        doubts += [refusal.reason if refusal else "" for refusal in decisions.refusals]
    references = Side.of(np.arange(shape[0]), [not why for why in acquired.refusals], acquired.refusals)
    probes = Side.of(people, [bool(capture.tracks) for capture in acquired.captures], doubts)
    return Comparisons(references, probes, score, rate, log10_lr, matches, inconclusive)


def in_order(table: Floats, chosen: Flags, failure: float = -np.inf) -> Floats:
    """The chosen cells from lowest to highest, with `failure` for NaN. It makes one copy and no more."""
    values = table.T[chosen.T]
    values[np.isnan(values)] = failure
    values.sort()
    return values


def strips(shape: tuple[int, ...], cells: int = _CELLS_COUNTED) -> list[slice]:
    """Runs of columns, each small enough that working on it takes little memory."""
    width = min(max(cells // max(shape[0], 1), 16), _MAX_PROBES)
    return [slice(first, first + width) for first in range(0, shape[1], width)]


def scoring_strips(shape: tuple[int, ...]) -> list[slice]:
    return strips(shape, _CELLS_SCORED)
