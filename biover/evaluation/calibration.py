"""Refitting a system's decision to labelled captures, unlabelled strangers, or both."""

import dataclasses
import logging
import math
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from biover.components.contracts import Adaptable
from biover.errors import InputError
from biover.evaluation.acquisition import acquire
from biover.evaluation.blocks import StrangerBlock, labelled_block, stranger_blocks, trial_scores
from biover.evaluation.strangers import acquire_cohort, acquire_strangers, read_strangers, split
from biover.evaluation.trials import Trials
from biover.extras import require_extra
from biover.loading.systems import load
from biover.types.calibration import Cohort, ScoreBlock, TrialScores
from biover.types.samples import Sample
from biover.verification.decision import require_rate
from biover.verification.pipeline import Pipeline
from biover.verification.provenance import Provenance
from biover.verification.system import System

Location = str | PathLike[str]

log = logging.getLogger(__name__)


def calibrate(
    system: System,
    trials: Location | None = None,
    *,
    strangers: Location | None = None,
    fmr: float | None = None,
    scheduler: str | None = None,
) -> System:
    """A copy of the system with its decision fitted anew. Its templates stay valid.

    `trials` is a trial list, and `strangers` a folder or list of unlabelled faces, one photo each. A cohort
    that the system has is kept, and its rates with it; otherwise the strangers make one. `fmr` becomes the
    copy's target. Raises `InputError` if there are too few people to support the target.
    """
    require_extra("train")
    if trials is not None and strangers is None and Path(trials).is_dir():
        trials, strangers = None, trials
    unknown = [] if strangers is None else read_strangers(strangers)
    return calibrate_on(system, trials, unknown, str(trials or strangers), fmr, scheduler)


def calibrate_on(
    system: System,
    trials: Location | None,
    unknown: Sequence[Sample],
    source: str,
    fmr: float | None,
    scheduler: str | None = None,
) -> System:
    """`calibrate`, on strangers that are read already. `source` names the data in an error."""
    copy = _starting_point(system, labelled=trials is not None, unlabelled=bool(unknown))
    target = system.target_fmr if fmr is None else fmr
    require_rate(target)
    listed = None if trials is None else Trials.read(trials)
    known = listed.samples if listed else []
    for warning in [*(listed.warnings() if listed else []), *system.provenance.warnings([*known, *unknown])]:
        log.warning("%s", warning)
    labelled = _labelled(system, listed, scheduler) if listed else None
    scores = trial_scores(copy.pipeline, labelled, _strangers(copy, unknown, labelled, scheduler))
    lowest = _fit_decider(copy.pipeline, scores, labelled)
    if lowest > target:
        raise InputError(_too_small(source, scores.people or len(unknown), lowest, target))
    log.info(
        "calibrated on %d comparisons, which support an FMR down to %.2g", scores.non_mated.sum(), lowest
    )
    provenance = system.provenance | Provenance.of(known) | Provenance.of_files(unknown)
    return dataclasses.replace(copy, target_fmr=target, provenance=provenance)


def _starting_point(system: System, labelled: bool, unlabelled: bool) -> System:
    """A copy that has forgotten its calibration, unless that is a cohort's, which a site's is added to."""
    copy = load(system.to_bytes())
    decider = copy.pipeline.decider
    adaptable = isinstance(decider.instance, Adaptable)
    if not (labelled or unlabelled):
        raise InputError("a calibration needs a trial list, a folder of strangers, or both")
    if not (labelled or adaptable):
        raise InputError(f"{decider.registration} learns only from labelled captures; give a trial list too")
    if copy.pipeline.normaliser.untrained or not adaptable:
        decider.restore({})
    return copy


def _labelled(system: System, trials: Trials, scheduler: str | None) -> ScoreBlock:
    acquired = acquire(system, trials, scheduler)
    if not any(capture.tracks for capture in acquired.captures):
        raise InputError(f"no probe gave a face; {trials.probes[0][0].where}: {acquired.captures[0].failure}")
    return labelled_block(system.pipeline, trials, acquired)


def _strangers(
    system: System, samples: Sequence[Sample], labelled: ScoreBlock | None, scheduler: str | None
) -> list[StrangerBlock]:
    """The strangers' comparisons. If the system has no cohort, it first learns one from some of them."""
    if not samples:
        return []
    pipeline = system.pipeline
    for_cohort, to_try = split(samples, cohort_wanted=pipeline.normaliser.untrained)
    strangers = stranger_blocks(pipeline, acquire_strangers(system, to_try, scheduler))
    if not strangers:
        raise InputError("too few of the strangers' photos could be enrolled; give frontal photos, one each")
    if for_cohort:
        blocks = [*([labelled] if labelled else []), *(group.block for group in strangers)]
        layout = pipeline.layout(blocks[0].probes[0].vectors.shape[1])
        pipeline.normaliser.call(
            "learn", Cohort(acquire_cohort(system, for_cohort, scheduler), layout, blocks)
        )
        pipeline.normaliser.require(not pipeline.normaliser.untrained, "its state once it has learnt")
    return strangers


def _fit_decider(pipeline: Pipeline, scores: TrialScores, labelled: ScoreBlock | None) -> float:
    """The lowest FMR that the result supports."""
    if isinstance(pipeline.decider.instance, Adaptable):
        pipeline.decider.call("adapt", scores)
    elif labelled:
        rows, columns = labelled.scores.shape
        pipeline.decider.calibrate(
            scores.scores[:rows, :columns], labelled.mated, scores.conditions[:columns]
        )
    return pipeline.assess(scores.scores[:1, :1], scores.conditions[:1]).lowest_fmr


def _too_small(source: str, people: int, lowest: float, target: float) -> str:
    # Pairs of people grow as n (n - 1).
    needed = math.ceil(0.5 + math.sqrt(0.25 + max(people * (people - 1), 1) * lowest / target))
    step = 10.0 ** (math.floor(math.log10(lowest)) - 1)
    other = f", or choose an FMR of {math.ceil(lowest / step) * step:.2g} or higher" if lowest < 0.5 else ""
    return (
        f"{source} is too small for an FMR of {target:g}: that needs about {needed} people with as many "
        f"probes each, and it has {people}; add {needed - people} more{other}"
    )
