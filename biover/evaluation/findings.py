"""Whether a system keeps to its target, over a whole list and in each of its groups."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from biover.evaluation.summary import Estimate, Summary

MAX_GROWTH = 100  # times the list's people; a rate that needs more lies at the target itself


class Status(StrEnum):
    """From best to worst."""

    MEETS = "meets"
    UNDECIDED = "undecided"
    EXCEEDS = "exceeds"

    @property
    def severity(self) -> int:
        return list(Status).index(self)


@dataclass(frozen=True, eq=False)
class Standing:
    """One FMR against the target. Only decided attempts count, so a failure earns nothing."""

    name: str  # such as "gender = female"; empty for the whole list
    summary: Summary
    target: float

    @property
    def fmr(self) -> Estimate:
        return self.summary.figures["fmr"]

    @property
    def status(self) -> Status:
        if self.fmr.low > self.target:
            return Status.EXCEEDS
        return Status.MEETS if self.fmr.high <= self.target else Status.UNDECIDED

    @property
    def people_needed(self) -> int | None:
        """About how many in all would move the interval off the target, if the rate stayed as it is."""
        if self.status is not Status.UNDECIDED:
            return None
        people, pairs = self.summary.counts["people"], self.summary.counts["decided_pairs"]
        if not pairs:
            return _people_for(3 / self.target)
        growth = self._growth(pairs)
        if growth > MAX_GROWTH:
            return None
        needed = math.ceil(people * growth)
        if self.fmr.value < self.target:  # the interval leaves room for three errors
            needed = max(needed, _people_for(people * (people - 1) * 3 / self.target / pairs))
        return max(needed, people + 1)

    def _growth(self, pairs: int) -> float:
        """The variance has a part that falls with the people, and one that falls with their square."""
        rate, gap = self.fmr.value, abs(self.target - self.fmr.value)
        if not gap:
            return math.inf
        drawn = Estimate.of(rate, self.fmr.draws)
        variance = ((drawn.high - rate if rate < self.target else rate - drawn.low) / 1.96) ** 2
        of_pairs = min(variance, 2 * rate / pairs)  # a pair is drawn by each of its two people
        of_people, wanted = variance - of_pairs, (gap / 1.96) ** 2
        return (of_people + math.sqrt(of_people**2 + 4 * wanted * of_pairs)) / (2 * wanted)

    def as_dict(self) -> dict[str, Any]:
        return {"status": self.status.value, "people_needed": self.people_needed}


@dataclass(frozen=True, eq=False)
class Finding:
    """A pass needs the whole list and every group to meet the target, and every file to have been read."""

    overall: Standing
    groups: Sequence[Standing]
    unread: int  # references and probes

    @property
    def status(self) -> Status:
        statuses = [standing.status for standing in (self.overall, *self.groups)]
        return worst([*statuses, Status.UNDECIDED if self.unread else Status.MEETS])

    @property
    def worst_group(self) -> Standing | None:
        """Of those with the worst status, the one with the highest FMR, and then the widest interval."""

        def badness(group: Standing) -> tuple[int, float, float]:
            if math.isnan(group.fmr.value):
                return group.status.severity, 0, math.inf
            return group.status.severity, group.fmr.value, group.fmr.high

        return max(self.groups, key=badness, default=None)

    def as_dict(self) -> dict[str, Any]:
        group = self.worst_group
        return {
            "status": self.status.value,
            "overall": self.overall.as_dict(),
            "worst_group": group and {"name": group.name, **group.as_dict(), "fmr": group.fmr.as_dict()},
        }


def worst(statuses: Sequence[Status]) -> Status:
    return max(statuses, key=lambda status: status.severity)


def _people_for(pairs: float) -> int:
    """n people make n (n - 1) ordered pairs."""
    return math.ceil(0.5 + math.sqrt(0.25 + pairs))
