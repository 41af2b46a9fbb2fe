"""From scores to outcomes, for every reference against every capture at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from biover.capture import Capture
from biover.errors import InputError
from biover.faces import Condition, Features, Floats
from biover.pipeline import Pipeline
from biover.stages import Assessment
from biover.verdict import Outcome

UNCALIBRATED = "this system is not calibrated, so its scores have no known error rate; run `biover calibrate`"


@dataclass(frozen=True, eq=False)
class Decisions:
    """A row for each reference and a column for each capture. What could not be worked out is NaN."""

    score: Floats
    fmr: Floats
    log10_lr: Floats
    track: NDArray[np.intp]  # which of the capture's tracks the figures are for
    doubts: Sequence[str]  # for each capture, why it is inconclusive; empty when it is not
    target_fmr: float

    @property
    def matches(self) -> NDArray[np.bool_]:
        return (self.fmr <= self.target_fmr) & np.array([not doubt for doubt in self.doubts], bool)

    def outcome(self, row: int, column: int) -> Outcome:
        if self.doubts[column]:
            return Outcome.INCONCLUSIVE
        return Outcome.MATCH if self.fmr[row, column] <= self.target_fmr else Outcome.NO_MATCH


def decide(
    pipeline: Pipeline, references: Sequence[Features], captures: Sequence[Capture], target_fmr: float
) -> Decisions:
    if not 0 < target_fmr < 1:
        raise InputError(f"the target FMR must lie between 0 and 1, such as 0.001 for 0.1%; got {target_fmr}")
    shape = len(references), len(captures)
    score, fmr, log10_lr = np.full((3, *shape), np.nan)
    doubts = [capture.failure for capture in captures]
    decisions = Decisions(score, fmr, log10_lr, np.zeros(shape, np.intp), doubts, target_fmr)
    probes = [track.features for capture in captures for track in capture.tracks]
    if not probes or not references:
        # A target that the calibration can't support is an error even when there is nothing to weigh.
        _assess(pipeline, np.zeros((1, 1)), [Condition(0, 0, 100, 1)], target_fmr)
        return decisions
    scores = pipeline.compare(references, probes)
    assessment = _assess(pipeline, scores, [probe.condition for probe in probes], target_fmr)
    first = 0
    for column, capture in enumerate(captures):
        if capture.tracks:
            tracks = np.arange(first, first + len(capture.tracks))
            doubts[column] = _choose_tracks(decisions, column, tracks, scores, assessment)
            first += len(tracks)
    return decisions


def _assess(
    pipeline: Pipeline, scores: Floats, conditions: Sequence[Condition], target_fmr: float
) -> Assessment:
    if pipeline.decider.untrained:
        unknown = np.full(scores.shape, np.nan)
        return Assessment(unknown, unknown, [UNCALIBRATED] * len(conditions), 0.0)
    assessment = pipeline.assess(scores, conditions)
    if target_fmr < assessment.lowest_fmr:
        raise InputError(
            f"the calibration supports an FMR down to {assessment.lowest_fmr:.2g}, not {target_fmr:g}; "
            "choose a higher target, or run `biover calibrate` on more people"
        )
    return assessment


def _choose_tracks(
    decisions: Decisions, column: int, tracks: NDArray[np.intp], scores: Floats, assessment: Assessment
) -> str:
    """Fill in a capture's column from the track most like each reference, and return the capture's doubt."""
    usable = tracks[[not assessment.doubts[track] for track in tracks]]
    if len(usable) == 1:
        best = usable.repeat(len(scores))
    elif not len(usable):
        best = tracks[scores[:, tracks].argmax(axis=1)]
    else:
        best = usable[np.lexsort((-scores[:, usable], assessment.fmr[:, usable]))[:, 0]]
    cells, people = (np.arange(len(best)), best), len(usable) or len(tracks)
    decisions.track[:, column] = best - tracks[0]
    decisions.score[:, column] = scores[cells]
    # Each person in view is one more chance of a false match, and dilutes the evidence as much.
    decisions.fmr[:, column] = np.minimum(assessment.fmr[cells] * people, 1)
    decisions.log10_lr[:, column] = assessment.log10_lr[cells] - np.log10(people)
    if not len(usable):
        return assessment.doubts[tracks[0]]
    if assessment.lowest_fmr * people > decisions.target_fmr:
        return f"{people} people are in view, too many for this FMR; say where the claimant is with --region"
    return ""
