"""Running a system on a trial list."""

import functools
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np

from biover.errors import InputError
from biover.evaluation.acquisition import Acquired, acquire
from biover.evaluation.comparisons import Comparisons, compare_all
from biover.evaluation.findings import Finding, Standing
from biover.evaluation.groups import Group, Split, by_yaw, splits
from biover.evaluation.summary import Estimate, Summary, equal_error_rate, summarise
from biover.evaluation.trials import Trials
from biover.verification.decision import UNCALIBRATED
from biover.verification.system import System

FORMAT = 2

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Breakdown:
    """The figures for each value of one column."""

    column: str
    demographic: bool
    groups: Mapping[str, Summary]

    @classmethod
    def of(cls, table: Comparisons, split: Split) -> "Breakdown":
        groups = {
            group.name: summarise(table.among(group.references, group.probes))
            for group in split.groups
            if _was_read(table, group)
        }
        return cls(split.column, split.demographic, groups)

    def standing(self, group: str, target: float) -> Standing:
        return Standing(f"{self.column} = {group}", self.groups[group], target)

    def as_dict(self, target: float) -> dict[str, Any]:
        groups = {
            name: summary.as_dict() | self.standing(name, target).as_dict()
            for name, summary in self.groups.items()
        }
        return {"impostors": "same group" if self.demographic else "everyone", "groups": groups}


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What one system did on one trial list."""

    system: System
    trials: Trials
    target_fmr: float
    comparisons: Comparisons
    overall: Summary
    breakdowns: Sequence[Breakdown]
    yaws: Split
    warnings: Sequence[str]

    @functools.cached_property
    def finding(self) -> Finding:
        """Whether the system keeps to its target."""
        groups = [
            breakdown.standing(group, self.target_fmr)
            for breakdown in self.breakdowns
            for group in breakdown.groups
        ]
        unread = sum(
            int((~side.read).sum()) for side in (self.comparisons.references, self.comparisons.probes)
        )
        return Finding(Standing("", self.overall, self.target_fmr), groups, unread)

    def eer_by_yaw(self) -> dict[float, Estimate]:
        return {
            float(group.name): equal_error_rate(self.comparisons.among(group.references, group.probes))
            for group in self.yaws.groups
            if _was_read(self.comparisons, group)
        }

    def as_dict(self) -> dict[str, Any]:
        """The contents of `metrics.json`. A figure that could not be measured is None."""
        conditions = {breakdown.column: breakdown.as_dict(self.target_fmr) for breakdown in self.breakdowns}
        return {
            "format": FORMAT,
            "system": self.system.name,
            "fingerprint": self.system.fingerprint,
            "calibration": self.system.calibration,
            "trials": self.trials.path.name,
            "trials_sha256": self.trials.sha256,
            "simulated": self.trials.simulated,
            "damage": self.trials.damage,
            "target_fmr": self.target_fmr,
            "finding": self.finding.as_dict(),
            "warnings": list(self.warnings),
            "unread": self.finding.unread,
            **self.overall.as_dict(),
            "conditions": conditions,
        }


def evaluate(
    system: System, trials: str | PathLike[str], *, fmr: float | None = None, scheduler: str | None = None
) -> Evaluation:
    """Compare every probe of a trial list with every reference, on local cores or a Dask `scheduler`."""
    # Deciding on nothing checks the target before the long work starts.
    target, listed = system.decide([], [], fmr=fmr).target_fmr, Trials.read(trials)
    warnings = [*listed.warnings(), *system.provenance.warnings(listed.samples)]
    if system.pipeline.decider.untrained:
        warnings.append(UNCALIBRATED.reason)
    for warning in warnings:
        log.warning("%s: %s", system.name, warning)
    return measure(system, listed, acquire(system, listed, scheduler), target, warnings)


def measure(
    system: System, trials: Trials, acquired: Acquired, target: float, warnings: Sequence[str] = ()
) -> Evaluation:
    """The part of `evaluate` that follows extraction."""
    table = compare_all(system, acquired, trials.people, target)
    references, probes = (
        table.references.with_unread(trials.references),
        table.probes.with_unread(trials.probes),
    )
    table = replace(table, references=references, probes=probes)
    if not table.probes.read.any():
        raise InputError(f"no probe could be read; {trials.probes[0][0].where}: {table.probes.reasons[0]}")
    breakdowns = [Breakdown.of(table, split) for split in splits(trials)]
    measured = [
        capture.tracks[0].features.condition.yaw if capture.tracks else np.nan
        for capture in acquired.captures
    ]
    yaws = by_yaw(trials, np.array(measured))
    return Evaluation(system, trials, target, table, summarise(table), breakdowns, yaws, warnings)


def _was_read(table: Comparisons, group: Group) -> bool:
    return bool(table.references.read[group.references].any() and table.probes.read[group.probes].any())
