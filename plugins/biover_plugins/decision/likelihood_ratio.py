"""The likelihood ratio of a score, by logistic regression whose offset and slopes follow the condition."""

import itertools
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from biover import Floats

KNOTS = (-np.inf, 1.0, 2.5, np.inf)  # deviates at which the slope may change
PIVOT = 2.0
BINS = np.linspace(-4, 6, 51)
RIDGE = 1.0  # in mated comparisons


@dataclass(frozen=True, eq=False)
class LikelihoodRatio:
    """Coefficients of the log ratio at the pivot, and of the logarithm of each slope: it can only rise."""

    coefficients: Floats

    @classmethod
    def fit(
        cls, deviates: Floats, mated: NDArray[np.bool_], non_mated: NDArray[np.bool_], terms: Floats
    ) -> Self:
        from scipy.optimize import minimize
        from scipy.special import expit

        # Each probe's two sides weigh the same, so the condition alone is evidence of nothing.
        known = mated.any(axis=0)
        same, different = (_histograms(deviates[:, known], side[:, known]) for side in (mated, non_mated))
        terms, segments = terms[known], _segments(BINS)

        def cost(flat: Floats) -> tuple[float, Floats]:
            offset, *log_slopes = flat.reshape(len(KNOTS), -1) @ terms.T
            slopes = np.exp(log_slopes)
            log_lr = offset[:, None] + slopes.T @ segments
            loss = ((same + different) * np.logaddexp(0, log_lr) - same * log_lr).sum()
            error = (same + different) * expit(log_lr) - same
            gradient = np.vstack([error.sum(axis=1), segments @ error.T * slopes]) @ terms
            return loss + RIDGE * flat @ flat / 2, gradient.ravel() + RIDGE * flat

        start = np.zeros(len(KNOTS) * terms.shape[1])
        fitted = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=[(-10, 10)] * len(start), tol=1e-7)
        return cls(fitted.x.reshape(len(KNOTS), -1))

    def log10_lr(self, deviates: Floats, terms: Floats) -> Floats:
        offset, *log_slopes = self.coefficients @ terms.T
        return (offset + np.einsum("lp,lrp->rp", np.exp(log_slopes), _segments(deviates))) / np.log(10)


def _segments(deviates: Floats) -> Floats:
    """How far each deviate lies from the pivot, within each segment between two knots."""
    return np.stack(
        [deviates.clip(low, high) - min(max(PIVOT, low), high) for low, high in itertools.pairwise(KNOTS)]
    )


def _histograms(deviates: Floats, chosen: NDArray[np.bool_]) -> Floats:
    """For each probe, the share of its chosen scores that is nearest each of `BINS`."""
    probes = deviates.shape[1]
    cells = np.digitize(deviates, (BINS[1:] + BINS[:-1]) / 2) + len(BINS) * np.arange(probes)
    counts = np.bincount(cells[chosen], minlength=probes * len(BINS)).reshape(probes, -1)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
