"""Two systems on one list. Both meet the same draws of the people, so their differences are paired."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from biover.errors import InputError
from biover.evaluation.evaluating import Evaluation
from biover.evaluation.summary import RATES, Estimate, Summary

FIGURES = ("far", "fmr", "frr", "fta", "eer", *(f"frr_at_far_{rate:g}" for rate in RATES), "cllr")
MIN_PEOPLE = 6  # if fewer all favour one system, that can still be chance


@dataclass(frozen=True, eq=False)
class Difference:
    """The second system's figures less the first's. Each is an error, so below 0 favours the second."""

    figures: Mapping[str, Estimate]

    @classmethod
    def of(cls, first: Summary, second: Summary) -> Self:
        return cls({name: _paired(name, first, second) for name in FIGURES})

    def winner_of(self, figure: str) -> int | None:
        """0 or 1, for the first system or the second, if the interval leaves out 0."""
        estimate = self.figures[figure]
        return 0 if estimate.low > 0 else 1 if estimate.high < 0 else None

    @property
    def winner(self) -> int | None:
        """The one with the lower EER; failing that, one that wins on FRR or FAR and loses on neither."""
        winners = {self.winner_of("eer")} - {None} or {self.winner_of("frr"), self.winner_of("far")} - {None}
        return winners.pop() if len(winners) == 1 else None


@dataclass(frozen=True, eq=False)
class Contest:
    names: tuple[str, str]
    overall: Difference
    conditions: Mapping[str, Mapping[str, Difference]]  # by column, then by group

    def better(self, difference: Difference) -> str | None:
        return None if difference.winner is None else self.names[difference.winner]

    def as_dict(self) -> dict[str, Any]:
        def plain(difference: Difference) -> dict[str, Any]:
            figures = {name: estimate.as_dict() for name, estimate in difference.figures.items()}
            return {"better": self.better(difference), **figures}

        conditions = {
            column: {group: plain(difference) for group, difference in groups.items()}
            for column, groups in self.conditions.items()
        }
        return {
            "baseline": self.names[0],
            "system": self.names[1],
            **plain(self.overall),
            "conditions": conditions,
        }


def contests(evaluations: Mapping[str, Evaluation]) -> list[Contest]:
    """Each system against the first."""
    (baseline, first), *others = evaluations.items()
    if not all(_same_trials(first, other) for _, other in others):
        raise InputError("a report takes evaluations of the same trial list, with the same files")
    return [
        Contest((baseline, name), Difference.of(first.overall, other.overall), _by_condition(first, other))
        for name, other in others
    ]


def _same_trials(first: Evaluation, second: Evaluation) -> bool:
    ours, theirs = first.comparisons, second.comparisons
    return (
        first.trials.sha256 == second.trials.sha256
        and first.trials.path.resolve() == second.trials.path.resolve()
        and np.array_equal(ours.references.read, theirs.references.read)
        and np.array_equal(ours.probes.read, theirs.probes.read)
    )


def _by_condition(first: Evaluation, second: Evaluation) -> dict[str, dict[str, Difference]]:
    return {
        ours.column: {name: Difference.of(group, theirs.groups[name]) for name, group in ours.groups.items()}
        for ours, theirs in zip(first.breakdowns, second.breakdowns, strict=True)
    }


def _paired(name: str, first: Summary, second: Summary) -> Estimate:
    ours, theirs, people = first.figures[name], second.figures[name], first.counts["people"]
    verdicts = all(summary.counts["decided_pairs"] for summary in (first, second))
    if name in ("far", "frr") and not verdicts:  # a system that decides nothing accepts no stranger
        return Estimate()
    value = theirs.value - ours.value
    if math.isnan(value) or people < MIN_PEOPLE or not (len(ours.draws) and len(theirs.draws)):
        return Estimate(value)
    drawn = Estimate.of(value, theirs.draws - ours.draws)
    # Resampling can't show disagreements that were never seen, so leave room for three.
    room = max(ours.room, theirs.room)
    return Estimate(value, min(drawn.low, value - room), max(drawn.high, value + room))
