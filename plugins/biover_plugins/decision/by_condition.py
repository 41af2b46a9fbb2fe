"""A decision whose false match rate holds in each probe condition."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from biover import Assessment, Condition, Floats, InputError, State
from biover_plugins.decision.conditions import DEGREES, Coverage, as_points
from biover_plugins.decision.impostor_distribution import Quantiles, Tail
from biover_plugins.decision.likelihood_ratio import LikelihoodRatio

CAUTION = 0.2  # how much wider strangers are taken to score, for each unit outside the calibrated conditions
TOO_FAR = 1.0  # in the units of `as_points`

#: The prefix under which each part is saved. It and the names of the parts' fields are stored format.
SAVED_AS = {
    "coverage": "coverage",
    "quantiles": "quantiles",
    "tail": "tail",
    "ratio": "evidence",
    "support": "support",
}


@dataclass(frozen=True, eq=False)
class Support:
    """How much data a calibration rests on."""

    comparisons: Floats  # non-mated ones that count as independent: at most three for a pair of people
    people: Floats  # with a mated comparison

    @classmethod
    def of(cls, mated: NDArray[np.bool_]) -> Self:
        people, known = mated.any(axis=1).sum(), mated.any(axis=0)
        # Probes with no reference may all show one person.
        pairs = people * (len(mated) - 1) + (0 if known.all() else len(mated))
        return cls(np.array(min((~mated).sum(), 3 * pairs), np.float64), np.array(people, np.float64))

    @property
    def lowest_fmr(self) -> float:
        """The rule of three."""
        return 3 / float(self.comparisons)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Aggregate statistics only: no score or condition of any one probe."""

    coverage: Coverage
    quantiles: Quantiles
    tail: Tail
    ratio: LikelihoodRatio
    support: Support

    @classmethod
    def fit(cls, scores: Floats, mated: NDArray[np.bool_], points: Floats) -> Self:
        coverage = Coverage.of(points)
        terms = coverage.terms(points)
        quantiles = Quantiles.fit(scores, ~mated, terms, DEGREES)
        standard = quantiles.standardise(scores, terms)
        tail = Tail.fit(standard[~mated])
        ratio = LikelihoodRatio.fit(tail.normalise(standard), mated, terms[:, DEGREES <= 1])
        return cls(coverage, quantiles, tail, ratio, Support.of(mated))

    def weigh(self, scores: Floats, points: Floats, widening: Floats) -> tuple[Floats, Floats]:
        """The FMR and the log10 likelihood ratio of each score."""
        terms = self.coverage.terms(points)
        standard = self.quantiles.standardise(scores, terms, widening)
        share = self.tail.share(standard)
        # One standard error on top, so that a small calibration errs on the safe side.
        share += np.sqrt(share * (1 - share) / self.support.comparisons)
        fmr = np.minimum(np.maximum(share, self.support.lowest_fmr), 1)
        log10_lr = self.ratio.log10_lr(self.tail.normalise(standard), terms[:, DEGREES <= 1])
        # No true ratio exceeds 1 / FMR, and n people can't show that fewer than 1 in n score this low.
        return fmr, np.clip(log10_lr, -np.log10(self.support.people), -np.log10(fmr))


class ByCondition:
    """States each score's false match rate and likelihood ratio for the probe's size, pose and sharpness."""

    adjustable = ("min_size", "min_sharpness", "max_yaw")

    def __init__(
        self,
        min_size: Annotated[float, Field(ge=0, description="The least face height, in pixels.")] = 14,
        min_sharpness: Annotated[float, Field(ge=0, le=1, description="The least sharpness.")] = 0.0,
        max_yaw: Annotated[float, Field(gt=0, description="The widest turn of the head, in degrees.")] = 180,
    ) -> None:
        self.min_size, self.min_sharpness, self.max_yaw = min_size, min_sharpness, max_yaw
        self._calibration: Calibration | None = None

    def calibrate(self, scores: Floats, mated: NDArray[np.bool_], conditions: Sequence[Condition]) -> None:
        usable = np.array([not self._fault(condition) for condition in conditions]) & ~mated.all(axis=0)
        if not mated[:, usable].any():
            fault = next(filter(None, map(self._fault, conditions)), "the list needs at least two people")
            raise InputError(f"no usable probe has both its own reference and a stranger's: {fault}")
        self._calibration = Calibration.fit(
            scores[:, usable], mated[:, usable], as_points(conditions)[usable]
        )

    def assess(self, scores: Floats, conditions: Sequence[Condition]) -> Assessment:
        if not (calibration := self._calibration):
            raise InputError("this system is not calibrated", code="uncalibrated")
        points = as_points(conditions)
        beyond = calibration.coverage.beyond(points)
        fmr, log10_lr = calibration.weigh(scores, points, 1 + CAUTION * np.linalg.norm(beyond, axis=1))
        doubts = [self._fault(c) or _unseen(c, far) for c, far in zip(conditions, beyond, strict=True)]
        return Assessment(fmr, log10_lr, doubts, calibration.support.lowest_fmr)

    def _fault(self, probe: Condition) -> str:
        if probe.size < self.min_size:
            return f"face is {int(probe.size)} px high; needs {self.min_size:g}"
        if abs(probe.yaw) > self.max_yaw:
            return f"face is turned {np.ceil(abs(probe.yaw)):.0f} degrees; needs {self.max_yaw:g} or less"
        if probe.sharpness < self.min_sharpness:
            sharpness = np.floor(probe.sharpness * 100) / 100
            return f"face is blurred: its sharpness is {sharpness:.2f}; needs {self.min_sharpness:g}"
        return ""

    def state(self) -> State:
        parts = vars(self._calibration) if self._calibration else {}
        return {
            f"{SAVED_AS[part]}.{name}": array for part in parts for name, array in vars(parts[part]).items()
        }

    def restore(self, state: State) -> None:
        parts = (_restored(state, SAVED_AS[part.name], part.type) for part in fields(Calibration))
        self._calibration = Calibration(*parts) if state else None


def _restored(state: State, part: str, kind: Any) -> Any:
    return kind(*(state[f"{part}.{field.name}"] for field in fields(kind)))


def _unseen(probe: Condition, beyond: Floats) -> str:
    """Why a probe is too much poorer than any in the calibration for a rate to be stated."""
    if beyond[:3].max() <= TOO_FAR:
        return ""
    faults = (
        f"is {probe.size:.0f} px high, far smaller",
        f"is turned {abs(probe.yaw):.0f} degrees, far more",
        f"has a sharpness of {probe.sharpness:.2f}, far more blurred",
    )
    fault = faults[beyond[:3].argmax()]
    return f"face {fault} than in the calibration; take it again, or calibrate on such probes"
