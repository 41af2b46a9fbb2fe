"""How strangers and holders score in each probe condition, as aggregate statistics."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np

from biover import Floats, State, TrialScores
from biover_plugins.decision.conditions import DEGREES, Coverage, as_points
from biover_plugins.decision.impostor_distribution import Quantiles, Tail
from biover_plugins.decision.likelihood_ratio import LikelihoodRatio
from biover_plugins.decision.quality import UsualQuality, qualities

CAUTION = 0.2  # how much wider strangers are taken to score, for each unit outside the calibrated conditions
MIN_MATED = 20  # comparisons; fewer can't show what one holder in twenty scores
_LINEAR, _QUADRATIC = DEGREES <= 1, DEGREES <= 2


@dataclass(frozen=True, eq=False)
class Support:
    """How much data a calibration rests on."""

    comparisons: Floats  # non-mated ones that count as independent
    people: Floats  # with a mated comparison

    @property
    def lowest_fmr(self) -> float:
        """The rule of three."""
        return 3 / float(self.comparisons)


class Weighing(NamedTuple):
    fmr: Floats  # how often a stranger scores this high
    log10_lr: Floats
    fnmr: Floats | None  # how often the holder scores this low; None if too few holders were seen to tell


#: Each part's class, by the prefix that it is saved under. These and the classes' fields are stored format.
_PARTS: dict[str, Any] = {
    "coverage": Coverage,
    "quantiles": Quantiles,
    "tail": Tail,
    "support": Support,
    "evidence": LikelihoodRatio,
    "holder_quantiles": Quantiles,
    "holder_tail": Tail,
    "quality": UsualQuality,
}


@dataclass(frozen=True, eq=False)
class Calibration:
    """It holds no score or condition of any one probe. The fields are in the order of `_PARTS`."""

    coverage: Coverage
    quantiles: Quantiles
    tail: Tail
    support: Support
    ratio: LikelihoodRatio | None = None
    holder_quantiles: Quantiles | None = None  # of the negated scores, so that their low tail is the long one
    holder_tail: Tail | None = None
    quality: UsualQuality | None = None

    @classmethod
    def fit(cls, trials: TrialScores) -> Self:
        points, scores = as_points(trials.conditions), trials.scores
        coverage = Coverage.of(points)
        terms = coverage.terms(points)
        quantiles = Quantiles.fit(scores, trials.non_mated, terms, DEGREES)
        standard = quantiles.standardise(scores, terms)
        tail = Tail.fit(standard[trials.non_mated])
        support = Support(np.array(trials.comparisons, np.float64), np.array(trials.people, np.float64))
        if not trials.mated.any():
            return cls(coverage, quantiles, tail, support)
        ratio = LikelihoodRatio.fit(
            tail.normalise(standard), trials.mated, trials.non_mated, terms[:, _LINEAR]
        )
        if trials.mated.sum() < MIN_MATED:
            return cls(coverage, quantiles, tail, support, ratio)
        known = trials.mated.any(axis=0)
        negated, mated, terms = -scores[:, known], trials.mated[:, known], terms[known][:, _QUADRATIC]
        holders = Quantiles.fit(negated, mated, terms, DEGREES[_QUADRATIC])
        return cls(
            coverage,
            quantiles,
            tail,
            support,
            ratio,
            holders,
            Tail.fit(holders.standardise(negated, terms)[mated]),
            UsualQuality.fit(qualities(trials.conditions)[known], terms),
        )

    def weigh(self, scores: Floats, points: Floats, quality: Floats) -> Weighing:
        terms = self.coverage.terms(points)
        widening = 1 + CAUTION * np.linalg.norm(self.coverage.beyond(points), axis=1)
        standard = self.quantiles.standardise(scores, terms, widening)
        fmr = _cautious(self.tail.share(standard), self.support.comparisons)
        if not self.ratio:
            return Weighing(fmr, np.zeros_like(fmr), None)
        empty = self.quality.emptiness(quality, terms[:, _QUADRATIC]) if self.quality else 0
        log10_lr = self.ratio.log10_lr(self.tail.normalise(standard), terms[:, _LINEAR])
        # n people can't show that fewer than 1 in n score this low.
        log10_lr = np.maximum(log10_lr, -np.log10(self.support.people) * (1 - empty))
        if not (self.holder_quantiles and self.holder_tail):
            return Weighing(fmr, log10_lr, None)
        of_holders = self.holder_quantiles.standardise(-scores, terms[:, _QUADRATIC])
        fnmr = _cautious(self.holder_tail.share(of_holders), self.support.people)
        return Weighing(fmr, log10_lr, np.maximum(fnmr, empty * (1 - fmr)))

    def state(self) -> State:
        parts = {prefix: part for prefix, part in zip(_PARTS, vars(self).values(), strict=True) if part}
        return {
            f"{prefix}.{name}": array for prefix, part in parts.items() for name, array in vars(part).items()
        }

    @classmethod
    def restored(cls, state: State) -> Self:
        return cls(*(_restored(state, prefix, kind) for prefix, kind in _PARTS.items()))


def _cautious(share: Floats, count: Floats) -> Floats:
    """With one standard error on top, so that a small calibration errs on the safe side."""
    return np.minimum(share + np.sqrt(share * (1 - share) / count), 1)


def _restored(state: State, prefix: str, kind: Any) -> Any:
    keys = [f"{prefix}.{field.name}" for field in fields(kind)]
    return kind(*(state[key] for key in keys)) if keys[0] in state else None
