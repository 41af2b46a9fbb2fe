"""One claim's decision, in figures and in words."""

import math
from dataclasses import replace

from biover.types.capture import Capture
from biover.types.verdict import Outcome, Seen, Verdict
from biover.verification.decision import Decisions


def verdict_of(
    decisions: Decisions, capture: Capture, system: str, fingerprint: str, calibration: str
) -> Verdict:
    """For the first reference and the first capture."""
    refusals = decisions.track_refusals[0]
    outcome, code, reason = _answer(decisions, sum(not refusal for refusal in refusals))
    verdict = Verdict(outcome, reason, system, fingerprint, decisions.target_fmr, code=code)
    verdict = replace(verdict, frames_lost=capture.frames_lost, calibration=calibration)
    if not capture.tracks:
        return verdict
    track = capture.tracks[decisions.track[0, 0]]
    return replace(
        verdict,
        score=_known(decisions.score[0, 0]),
        fmr=_known(decisions.fmr[0, 0]),
        fnmr=None if outcome is Outcome.MATCH else _known(decisions.fnmr[0, 0]),
        log10_lr=_known(decisions.log10_lr[0, 0]),
        condition=track.features.condition,
        people=len(capture.tracks),
        box=track.box,
        span=track.span,
        frames=track.frames,
        framing=track.framing,
        seen=tuple(
            Seen(person.box, person.frames[0], person.span, refusal.code if refusal else None)
            for person, refusal in zip(capture.tracks, refusals, strict=True)
        ),
    )


def _answer(decisions: Decisions, people: int) -> tuple[Outcome, str, str]:
    """The outcome, its code and its reason."""
    if refusal := decisions.refusal(0, 0):
        return Outcome.INCONCLUSIVE, refusal.code, refusal.reason
    chance, target = (
        _chance(decisions.fmr[0, 0], people),
        f"the target of 1 in {1 / decisions.target_fmr:,.0f}",
    )
    if decisions.matches[0, 0]:
        return Outcome.MATCH, "match", f"at most {chance} this high, which is within {target}"
    strangers, fnmr = f"{chance} this high, which is more often than {target}", decisions.fnmr[0, 0]
    holders = (
        "" if math.isnan(fnmr) else f", and the holder scores this low in {_percent(fnmr)} of such pictures"
    )
    if decisions.inconclusive[0, 0]:
        advice = "take a larger, sharper picture that faces the camera"
        return Outcome.INCONCLUSIVE, "borderline", f"too close to call: {strangers}{holders}; {advice}"
    return Outcome.NO_MATCH, "no_match", strangers + holders


def _percent(rate: float) -> str:
    return "under 1%" if rate < 0.01 else f"{rate:.0%}"


def _chance(fmr: float, people: int) -> str:
    single, many = ("stranger", "strangers") if people == 1 else ("group of strangers", "groups of strangers")
    return f"{fmr:.0%} of {many} score" if fmr > 0.1 else f"1 {single} in {1 / fmr:,.0f} scores"


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
