"""Refitting a system's decision to labelled captures."""

import dataclasses
import logging
import math
from os import PathLike

import numpy as np
from numpy.typing import NDArray

from biover.errors import InputError
from biover.evaluation.acquisition import Acquired, acquire
from biover.evaluation.comparisons import scoring_strips
from biover.evaluation.trials import Trials
from biover.loading.systems import load
from biover.types.faces import Condition, Floats
from biover.verification.provenance import Provenance
from biover.verification.system import System

log = logging.getLogger(__name__)


def calibrate(
    system: System, trials: str | PathLike[str], *, fmr: float | None = None, scheduler: str | None = None
) -> System:
    """A copy of the system with its decision fitted to a trial list. Its templates stay valid.

    `fmr` becomes the copy's target. Raises `InputError` if the list is too small to support the target.
    """
    copy = _uncalibrated(system)
    target, listed = copy.decide([], [], fmr=fmr).target_fmr, Trials.read(trials)
    for warning in listed.warnings():
        log.warning("%s", warning)
    acquired = acquire(system, listed, scheduler)
    if not any(capture.tracks for capture in acquired.captures):
        raise InputError(f"no probe gave a face; {listed.probes[0][0].where}: {acquired.captures[0].failure}")
    scores, mated, conditions = _labelled_scores(system, listed, acquired)
    copy.pipeline.decider.calibrate(scores, mated, conditions)
    lowest = copy.pipeline.assess(scores[:1, :1], conditions[:1]).lowest_fmr
    if lowest > target:
        raise InputError(_too_small(listed, int(mated.any(axis=1).sum()), lowest, target))
    log.info("calibrated on %d comparisons, which support an FMR down to %.2g", scores.size, lowest)
    return dataclasses.replace(
        copy, target_fmr=target, provenance=system.provenance | Provenance.of(listed.samples)
    )


def _uncalibrated(system: System) -> System:
    copy = load(system.to_bytes())
    copy.pipeline.decider.restore({})
    return copy


def _labelled_scores(
    system: System, trials: Trials, acquired: Acquired
) -> tuple[Floats, NDArray[np.bool_], list[Condition]]:
    """A column for each probe with a face.

    Of several people in a probe, its label is taken to mean the one most like its reference. The bystanders
    are left out, since nobody knows who they are.
    """
    references = [template.features for template in acquired.templates]
    mated = trials.mated[acquired.enrolled]
    found = [column for column, capture in enumerate(acquired.captures) if capture.tracks]
    probes = []
    for column in found:
        tracks = [track.features for track in acquired.captures[column].tracks]
        own = [references[row] for row in np.flatnonzero(mated[:, column])]
        probes.append(tracks[system.pipeline.compare(own, tracks).argmax() if own and tracks[1:] else 0])
    strips = scoring_strips((len(references), len(probes)))
    scores = np.hstack([system.pipeline.compare(references, probes[columns]) for columns in strips])
    return scores, mated[:, found], [probe.condition for probe in probes]


def _too_small(trials: Trials, people: int, lowest: float, target: float) -> str:
    # Pairs of people grow as n (n - 1).
    needed = math.ceil(0.5 + math.sqrt(0.25 + max(people * (people - 1), 1) * lowest / target))
    step = 10.0 ** (math.floor(math.log10(lowest)) - 1)
    other = f", or choose an FMR of {math.ceil(lowest / step) * step:.2g} or higher" if lowest < 0.5 else ""
    return (
        f"{trials.path} is too small for an FMR of {target:g}: that needs about {needed} people with as many "
        f"probes each, and it has {people}; add {needed - people} more{other}"
    )
