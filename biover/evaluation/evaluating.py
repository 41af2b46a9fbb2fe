"""Running a system on a trial list."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from biover.evaluation.acquisition import Acquired, acquire
from biover.evaluation.comparisons import Comparisons, compare_all
from biover.evaluation.groups import Split, by_yaw, splits
from biover.evaluation.summary import Estimate, Summary, equal_error_rate, summarise
from biover.evaluation.trials import Trials
from biover.verification.decision import UNCALIBRATED
from biover.verification.system import System

FORMAT = 1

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
            group.name: summarise(table.among(group.references, group.probes)) for group in split.groups
        }
        return cls(split.column, split.demographic, groups)

    def as_dict(self) -> dict[str, Any]:
        groups = {name: summary.as_dict() for name, summary in self.groups.items()}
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

    def eer_by_yaw(self) -> dict[float, Estimate]:
        return {
            float(group.name): equal_error_rate(self.comparisons.among(group.references, group.probes))
            for group in self.yaws.groups
        }

    def as_dict(self) -> dict[str, Any]:
        """The contents of `metrics.json`. A figure that could not be measured is None."""
        return _without_nan(
            {
                "format": FORMAT,
                "system": self.system.name,
                "fingerprint": self.system.fingerprint,
                "trials": self.trials.path.name,
                "simulated": self.trials.simulated,
                "target_fmr": self.target_fmr,
                "warnings": list(self.warnings),
                **self.overall.as_dict(),
                "conditions": {breakdown.column: breakdown.as_dict() for breakdown in self.breakdowns},
            }
        )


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
    breakdowns = [Breakdown.of(table, split) for split in splits(trials)]
    measured = [
        capture.tracks[0].features.condition.yaw if capture.tracks else np.nan
        for capture in acquired.captures
    ]
    yaws = by_yaw(trials, np.array(measured))
    return Evaluation(system, trials, target, table, summarise(table), breakdowns, yaws, warnings)


def _without_nan(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _without_nan(value) for key, value in data.items()}
    return None if isinstance(data, float) and np.isnan(data) else data
