"""How strangers score in each condition, with no assumption about the shape of their scores.

Three quantiles are regressed on the condition. They bring every score to one scale, on which the strangers
of all conditions are pooled, so that the far tail is learnt from all of them together.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from biover import Floats

SHARES = (0.1, 0.01)  # of strangers above each fitted quantile after the median
RIDGE = 3.0  # in probes: how firmly a linear term is held to zero; each further degree, four times more
COUNTED = 30  # a rate is read off the data while this many comparisons reach it, and extrapolated after
FARTHEST = 1e-9


@dataclass(frozen=True, eq=False)
class Quantiles:
    """Coefficients of the median, and of the logarithm of the gap to each further quantile."""

    median: Floats
    gaps: Floats

    @classmethod
    def fit(cls, scores: Floats, strangers: NDArray[np.bool_], terms: Floats, degrees: Floats) -> Self:
        penalty = np.diag(np.where(degrees > 0, RIDGE * 4 ** (degrees - 1), 0))
        medians = np.nanmedian(np.where(strangers, scores, np.nan), axis=0)
        median = np.linalg.solve(terms.T @ terms + penalty, terms.T @ medians)
        excess, gaps = np.where(strangers, scores - terms @ median, -np.inf), []
        for share in SHARES:
            gaps.append(_fit_gap(excess, share * strangers.sum(axis=0), terms, penalty))
            excess -= np.exp(terms @ gaps[-1])
        return cls(median, np.array(gaps))

    def standardise(self, scores: Floats, terms: Floats, widening: Floats | float = 1.0) -> Floats:
        """Scores on a scale with -1 at the median, 0 at the top tenth and 1 at the top hundredth."""
        body, tail = np.exp(self.gaps @ terms.T)
        excess = scores - terms @ self.median
        excess = np.minimum(excess, excess / widening) - body
        return excess / np.where(excess > 0, tail, body)


def _fit_gap(excess: Floats, expected: Floats, terms: Floats, penalty: Floats) -> Floats:
    """Quantile regression by Fisher scoring: widen the gap wherever too many strangers pass it."""
    above = excess[excess > 0]
    start = np.quantile(above, max(1 - expected.sum() / len(above), 0)) if len(above) else 1.0
    coefficients = np.zeros(terms.shape[1])
    coefficients[0] = np.log(start)
    # A probe's count is a noisy guide when few strangers are expected, and one probe's worth at best.
    trust = expected / (1 + expected)
    information = terms.T * trust @ terms + penalty
    for _ in range(30):
        surplus = (excess > np.exp(terms @ coefficients)).sum(axis=0) / expected - 1
        # The count falls about three times as fast as the gap grows, in proportion.
        step = np.linalg.solve(information, terms.T @ (trust * surplus) / 3 - penalty @ coefficients)
        coefficients += step / max(2 * np.abs(terms @ step).max(), 1.25)
    return coefficients


@dataclass(frozen=True, eq=False)
class Tail:
    """The pooled share of strangers at or above each standard score, and its normal deviate."""

    standard: Floats
    log_share: Floats
    deviate: Floats

    @classmethod
    def fit(cls, standard: Floats) -> Self:
        from scipy.special import ndtri

        ordered = np.sort(standard)
        last = min(COUNTED / len(ordered), 0.25)
        counted = np.concatenate([1 - np.geomspace(last, 0.4, 12), np.geomspace(0.5, last, 40)])
        knots = np.unique(np.quantile(ordered, 1 - counted))
        # Counted again, since scores may tie.
        shares = np.minimum(1 - ordered.searchsorted(knots) / len(ordered), 1 - last)
        further = np.geomspace(1, FARTHEST / shares[-1], 40)[1:]
        knots = np.append(knots, knots[-1] + _pareto(ordered[ordered >= knots[-1]] - knots[-1], further))
        shares = np.append(shares, shares[-1] * further)
        return cls(knots, np.log(shares), -ndtri(shares))

    def share(self, standard: Floats) -> Floats:
        return np.exp(np.interp(standard, self.standard, self.log_share, left=0))

    def normalise(self, standard: Floats) -> Floats:
        """The score that would be as rare if strangers were standard normal."""
        return np.interp(standard, self.standard, self.deviate)


def _pareto(excess: Floats, shares: Floats) -> Floats:
    """Upper quantiles of a generalised Pareto fit by L-moments, never lighter-tailed than an exponential."""
    mean = max(float(excess.mean()), 0.05)
    spread = float(excess @ np.linspace(-1, 1, len(excess))) / len(excess)
    shape = np.clip(2 - mean / spread if spread > 0 else 0, 1e-6, 0.5)
    return mean * (1 - shape) * np.expm1(-shape * np.log(shares)) / shape
