"""A verdict's likelihood ratio, in figures and in words."""

import bisect
import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from biover.verification.system import Case

#: Where each step of ENFSI's verbal scale begins. A ratio under 1 is read by its inverse.
SCALE = {
    1: "no support",
    2: "weak support",
    10: "moderate support",
    100: "moderately strong support",
    1000: "strong support",
    10_000: "very strong support",
    1_000_000: "extremely strong support",
}
#: With any other code the probe was refused, and the calibration does not hold for it.
_WEIGHED = ("match", "no_match", "borderline")
_EXTREME_SCORES = np.array([[-1e6], [1e6]])
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Strength:
    log10_lr: float
    chances: int  # the people and looks that it was divided by
    cap: str  # why the figure is a bound; empty if it is none

    @classmethod
    def of(cls, case: Case) -> Self | None:
        verdict = case.verdict
        if (
            verdict.code not in _WEIGHED
            or not (verdict.condition and verdict.fmr)
            or verdict.log10_lr is None
        ):
            return None
        chances = sum(not person.code for person in verdict.seen) * case.capture.looks
        extremes = case.system.pipeline.assess(_EXTREME_SCORES, [verdict.condition]).log10_lr[:, 0]
        lowest, highest = (extremes - math.log10(chances)).tolist()
        return cls(verdict.log10_lr, chances, _cap(verdict.log10_lr, verdict.fmr, lowest, highest))

    @property
    def times(self) -> float:
        """The ratio or its inverse, whichever is larger, cut to two digits so that it never overstates."""
        ratio = 10 ** (abs(self.log10_lr) + _ROUNDING)
        unit = 10 ** (math.floor(math.log10(ratio)) - 1)
        return round(math.floor(ratio / unit) * unit, 1)

    @property
    def step(self) -> int:
        """Its key in `SCALE`."""
        return list(SCALE)[bisect.bisect_right(list(SCALE), self.times) - 1]

    @property
    def words(self) -> str:
        return SCALE[self.step]


def _cap(log10_lr: float, fmr: float, lowest: float, highest: float) -> str:
    if highest - lowest < _ROUNDING:
        return "The calibration saw no holders, so it gives every score the same ratio."
    if log10_lr > highest - _ROUNDING:
        return "It is the highest that the calibration's size supports. The evidence may be stronger."
    if log10_lr < lowest + _ROUNDING:
        return "It is the lowest that the calibration's size supports. The evidence may be stronger."
    if log10_lr > max(-math.log10(fmr) - _ROUNDING, 0):
        return "It was lowered to 1 over the stated false match rate, which no true ratio exceeds."
    return ""
