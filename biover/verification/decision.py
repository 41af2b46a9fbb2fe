"""From scores to outcomes, for every reference against every capture at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from biover.components.contracts import Assessment
from biover.errors import InputError
from biover.types.capture import Capture
from biover.types.faces import Condition, Features, Floats
from biover.types.verdict import Refusal
from biover.verification.pipeline import Pipeline

UNCALIBRATED = Refusal(
    "uncalibrated", "this system is not calibrated, so its scores have no known error rate"
)

#: "No match" is said only where the holder would score so low at most this often.
MAX_FNMR = 0.05

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Decisions:
    """A row for each reference and a column for each capture. What could not be worked out is NaN."""

    score: Floats
    fmr: Floats
    fnmr: Floats
    log10_lr: Floats
    track: Indices  # which of the capture's tracks the figures are for
    matches: NDArray[np.bool_]
    inconclusive: NDArray[np.bool_]
    refusals: list[Refusal | None]  # for each capture, why it supports no answer for any reference
    track_refusals: list[Sequence[Refusal | None]]  # the same for each of its tracks
    target_fmr: float

    @classmethod
    def blank(cls, references: int, captures: Sequence[Capture], target_fmr: float) -> Self:
        shape = references, len(captures)
        score, fmr, fnmr, log10_lr = np.full((4, *shape), np.nan)
        track, matches, inconclusive = np.zeros(shape, np.intp), np.zeros(shape, bool), np.ones(shape, bool)
        refusals = [capture.refusal for capture in captures]
        return cls(
            score, fmr, fnmr, log10_lr, track, matches, inconclusive, refusals, [()] * shape[1], target_fmr
        )

    def refusal(self, row: int, column: int) -> Refusal | None:
        """Why the person whom this cell is about supports no answer."""
        own = self.track_refusals[column]
        return (own[self.track[row, column]] if own else None) or self.refusals[column]


def decide(
    pipeline: Pipeline, references: Sequence[Features], captures: Sequence[Capture], target_fmr: float
) -> Decisions:
    require_rate(target_fmr)
    decisions = Decisions.blank(len(references), captures, target_fmr)
    probes = [track.features for capture in captures for track in capture.tracks]
    if not probes or not references:
        # A target that the calibration can't support is an error even when there is nothing to weigh.
        _assess(pipeline, np.zeros((1, 1)), [Condition(0, 0, 100, 1)], target_fmr)
        return decisions
    scores = pipeline.compare(references, probes)
    assessment, doubts = _assess(
        pipeline,
        pipeline.normalise(scores, references, probes),
        [probe.condition for probe in probes],
        target_fmr,
    )
    first = 0
    for column, capture in enumerate(captures):
        if capture.tracks:
            tracks = np.arange(first, first + len(capture.tracks))
            decisions.track_refusals[column] = [
                track.refusal or doubts[index] for index, track in enumerate(capture.tracks, first)
            ]
            vetoed = tracks[[bool(track.refusal) for track in capture.tracks]]
            _fill_column(decisions, column, tracks, vetoed, scores, assessment)
            first += len(tracks)
    return decisions


def require_rate(target_fmr: float) -> None:
    if not 0 < target_fmr < 1:
        raise InputError(f"the target FMR must lie between 0 and 1, such as 0.001 for 0.1%; got {target_fmr}")


def _assess(
    pipeline: Pipeline, scores: Floats, conditions: Sequence[Condition], target_fmr: float
) -> tuple[Assessment, Sequence[Refusal | None]]:
    """What the scores are worth, and for each probe why it supports no answer."""
    if pipeline.decider.untrained:
        unknown = np.full(scores.shape, np.nan)
        return Assessment(unknown, unknown, [], 0.0), [UNCALIBRATED] * len(conditions)
    assessment = pipeline.assess(scores, conditions)
    if target_fmr < assessment.lowest_fmr:
        raise InputError(
            f"the calibration supports an FMR down to {assessment.lowest_fmr:.2g}, not {target_fmr:g}; "
            "choose a higher target, or calibrate on more people"
        )
    return assessment, [Refusal("poor_probe", doubt) if doubt else None for doubt in assessment.doubts]


def _fill_column(
    decisions: Decisions,
    column: int,
    tracks: Indices,
    vetoed: Indices,
    scores: Floats,
    assessment: Assessment,
) -> None:
    """Decide on a capture, for each reference by the track most like it."""
    refusals, rows = decisions.track_refusals[column], np.arange(len(scores))
    usable = tracks[[refusal is None for refusal in refusals]]
    people = len(usable) or len(tracks)
    best = _best(usable, scores, assessment) if len(usable) else tracks[scores[:, tracks].argmax(axis=1)]
    if not len(usable):
        decisions.refusals[column] = refusals[0]
    elif assessment.lowest_fmr * people > decisions.target_fmr:
        reason = f"{people} people are in view, too many for this FMR"
        decisions.refusals[column] = Refusal("too_many_people", reason)
    else:
        # Each person in view is one more chance of a false match, and dilutes the evidence as much.
        matches = assessment.fmr[rows, best] * people <= decisions.target_fmr
        withheld = np.zeros_like(matches)
        if len(vetoed):
            # If a check refused the holder, the bystanders must not turn that into "no match".
            rival = _best(vetoed, scores, assessment)
            withheld = ~matches & (assessment.fmr[rows, rival] <= decisions.target_fmr)
            best = np.where(withheld, rival, best)
        decisions.matches[:, column], decisions.inconclusive[:, column] = matches, withheld
        if assessment.fnmr is not None:
            # The holder could be anyone in view, so each of them must be a clear stranger.
            decisions.fnmr[:, column] = assessment.fnmr[:, tracks].max(axis=1)
            favoured = assessment.log10_lr[rows, best] > np.log10(people)
            decisions.inconclusive[:, column] |= ~matches & (
                favoured | (decisions.fnmr[:, column] > MAX_FNMR)
            )
    decisions.track[:, column] = best - tracks[0]
    decisions.score[:, column] = scores[rows, best]
    decisions.fmr[:, column] = np.minimum(assessment.fmr[rows, best] * people, 1)
    decisions.log10_lr[:, column] = assessment.log10_lr[rows, best] - np.log10(people)


def _best(tracks: Indices, scores: Floats, assessment: Assessment) -> Indices:
    """For each reference, the track with the lowest FMR, and of those the highest score."""
    if len(tracks) == 1:
        return tracks.repeat(len(scores))
    return tracks[np.lexsort((-scores[:, tracks], assessment.fmr[:, tracks]))[:, 0]]
