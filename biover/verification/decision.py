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
from biover.verification.claimant import NOT_NEAREST, Claimant, exclusions, require_claimant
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


@dataclass(frozen=True, eq=False)
class _People:
    """One capture's tracks, as columns of the scores."""

    refusals: Sequence[Refusal | None]
    everyone: Indices
    candidates: Indices  # those who may be the claimant
    usable: Indices  # those who can match
    vetoed: Indices  # by a check, or by the rule for the claimant
    looks: int

    @classmethod
    def of(cls, capture: Capture, claimant: Claimant, doubts: Sequence[Refusal | None], first: int) -> Self:
        everyone = np.arange(first, first + len(capture.tracks))
        excluded = exclusions(capture.tracks, claimant)
        vetoes = [
            exclusion or track.refusal for exclusion, track in zip(excluded, capture.tracks, strict=True)
        ]
        refusals = [veto or doubts[index] for index, veto in enumerate(vetoes, first)]
        candidates = everyone[[exclusion is not NOT_NEAREST for exclusion in excluded]]
        usable, vetoed = everyone[[not why for why in refusals]], everyone[list(map(bool, vetoes))]
        return cls(refusals, everyone, candidates, usable, vetoed, capture.looks)


def decide(
    pipeline: Pipeline,
    references: Sequence[Features],
    captures: Sequence[Capture],
    target_fmr: float,
    claimant: Claimant,
) -> Decisions:
    require_rate(target_fmr)
    require_claimant(claimant)
    decisions = Decisions.blank(len(references), captures, target_fmr)
    probes = [track.features for capture in captures for track in capture.tracks]
    looks = max((capture.looks for capture in captures), default=1)
    if not probes or not references:
        # A target that the calibration can't support is an error even when there is nothing to weigh.
        _assess(pipeline, np.zeros((1, 1)), [Condition(0, 0, 100, 1)], target_fmr, looks)
        return decisions
    scores = pipeline.compare(references, probes)
    normalised, conditions = (
        pipeline.normalise(scores, references, probes),
        [probe.condition for probe in probes],
    )
    assessment, doubts = _assess(pipeline, normalised, conditions, target_fmr, looks)
    first = 0
    for column, capture in enumerate(captures):
        if capture.tracks:
            people = _People.of(capture, claimant, doubts, first)
            decisions.track_refusals[column] = people.refusals
            _fill_column(decisions, column, people, scores, assessment)
            first += len(capture.tracks)
    return decisions


def require_rate(target_fmr: float) -> None:
    if not 0 < target_fmr < 1:
        raise InputError(f"the target FMR must lie between 0 and 1, such as 0.001 for 0.1%; got {target_fmr}")


def _assess(
    pipeline: Pipeline, scores: Floats, conditions: Sequence[Condition], target_fmr: float, looks: int
) -> tuple[Assessment, Sequence[Refusal | None]]:
    """What the scores are worth, and for each probe why it supports no answer."""
    if pipeline.decider.untrained:
        unknown = np.full(scores.shape, np.nan)
        return Assessment(unknown, unknown, [], 0.0), [UNCALIBRATED] * len(conditions)
    assessment = pipeline.assess(scores, conditions)
    lowest = assessment.lowest_fmr * looks
    if target_fmr < lowest:
        raise InputError(
            f"the calibration supports an FMR down to {lowest:.2g}, not {target_fmr:g}; "
            "choose a higher target, or calibrate on more people"
        )
    return assessment, [Refusal("poor_probe", doubt) if doubt else None for doubt in assessment.doubts]


def _fill_column(
    decisions: Decisions, column: int, people: _People, scores: Floats, assessment: Assessment
) -> None:
    """Decide on a capture, for each reference by the person most like it."""
    rows, first, target = np.arange(len(scores)), people.everyone[0], decisions.target_fmr
    compared = people.usable if len(people.usable) else people.candidates
    best = _best(compared, scores, assessment)
    # Each person and each look is one more chance of a false match, and dilutes the evidence as much.
    chances = len(compared) * people.looks
    if not len(people.usable):
        decisions.refusals[column] = people.refusals[people.candidates[0] - first]
    elif assessment.lowest_fmr * chances > target:
        reason = f"{len(compared)} people are in view, too many for this FMR"
        decisions.refusals[column] = Refusal("too_many_people", reason)
    else:
        matches = assessment.fmr[rows, best] * chances <= target
        doubtful = np.zeros_like(matches)
        if assessment.fnmr is not None:
            # The holder could be any candidate, so each of them must be a clear stranger.
            decisions.fnmr[:, column] = assessment.fnmr[:, people.candidates].max(axis=1)
            favoured = assessment.log10_lr[rows, best] > np.log10(chances)
            doubtful = favoured | (decisions.fnmr[:, column] > MAX_FNMR)
        if len(people.vetoed):
            # If the holder was refused, the others in view must not turn that into "no match".
            rival = _best(people.vetoed, scores, assessment)
            withheld = ~matches & (assessment.fmr[rows, rival] <= target)
            best, doubtful = np.where(withheld, rival, best), doubtful | withheld
        decisions.matches[:, column], decisions.inconclusive[:, column] = matches, ~matches & doubtful
    decisions.track[:, column] = best - first
    decisions.score[:, column] = scores[rows, best]
    decisions.fmr[:, column] = np.minimum(assessment.fmr[rows, best] * chances, 1)
    decisions.log10_lr[:, column] = assessment.log10_lr[rows, best] - np.log10(chances)


def _best(tracks: Indices, scores: Floats, assessment: Assessment) -> Indices:
    """For each reference, the track with the lowest FMR, and of those the highest score."""
    if len(tracks) == 1:
        return tracks.repeat(len(scores))
    return tracks[np.lexsort((-scores[:, tracks], assessment.fmr[:, tracks]))[:, 0]]
