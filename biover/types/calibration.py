"""What a normaliser and a decider learn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from biover.types.faces import Condition, Features, Floats

Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class CohortFace:
    """One picture of a stranger."""

    features: Features  # of one row
    subject: str
    site: str  # the collection that it is from; empty for the main one
    photo: int  # which of the subject's photos it was made from, counted from 0
    variant: str  # "clean", "small 1" to "small 3", or the name of a trait or a kind of damage


@dataclass(frozen=True, eq=False)
class ScoreBlock:
    """Some references (rows) against some probes (columns). A pair that is neither kind is not to be used."""

    references: Sequence[Features]
    probes: Sequence[Features]
    scores: Floats
    mated: Flags
    non_mated: Flags


@dataclass(frozen=True, eq=False)
class Cohort:
    faces: Sequence[CohortFace]
    layout: Mapping[str, slice]  # of a feature vector; empty if the extractor does not say
    blocks: Sequence[ScoreBlock]  # of other people, to choose settings on


@dataclass(frozen=True, eq=False)
class TrialScores:
    """A column for each probe. Two cells of a row need not be of one reference."""

    scores: Floats
    mated: Flags
    non_mated: Flags
    conditions: Sequence[Condition]
    comparisons: int  # non-mated ones that count as independent
    people: int  # with a mated comparison

    @classmethod
    def of(cls, scores: Floats, mated: Flags, conditions: Sequence[Condition]) -> Self:
        """From a full table. At most three comparisons count for a pair of people."""
        people, known = int(mated.any(axis=1).sum()), mated.any(axis=0)
        # Probes with no reference may all show one person.
        pairs = people * (len(mated) - 1) + (0 if known.all() else len(mated))
        return cls(scores, mated, ~mated, conditions, min(int((~mated).sum()), 3 * pairs), people)

    @classmethod
    def side_by_side(cls, parts: Sequence["TrialScores"]) -> Self:
        rows = max(len(part.scores) for part in parts)

        def joined(name: str) -> NDArray[Any]:
            tables = [getattr(part, name) for part in parts]
            return np.hstack([np.pad(table, [(0, rows - len(table)), (0, 0)]) for table in tables])

        conditions = [condition for part in parts for condition in part.conditions]
        counts = sum(part.comparisons for part in parts), sum(part.people for part in parts)
        return cls(joined("scores"), joined("mated"), joined("non_mated"), conditions, *counts)
