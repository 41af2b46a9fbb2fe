"""Gaussian mixtures with one diagonal covariance (equation 7), and their join (equation 10)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from biover import Floats, InputError


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Floats  # (Gaussians,), summing to 1
    means: Floats  # (Gaussians, features)
    variances: Floats  # (features,), shared by every Gaussian

    @classmethod
    def of(cls, means: Floats, variances: Floats | float) -> Self:
        """One Gaussian of equal weight on each row of `means`."""
        count, features = means.shape
        return cls(np.full(count, 1 / count), means, np.broadcast_to(variances, features))

    def __len__(self) -> int:
        return len(self.weights)

    def join(self, other: "Mixture") -> "Mixture":
        """The paper's ⊔: both sets of Gaussians, each set weighted by its share of their number."""
        if not np.array_equal(self.variances, other.variances):
            raise InputError("only mixtures that share one covariance can be joined")
        alpha = len(self) / (len(self) + len(other))
        weights = np.concatenate([alpha * self.weights, (1 - alpha) * other.weights])
        return Mixture(weights, np.concatenate([self.means, other.means]), self.variances)

    def log_likelihood(self, vectors: Floats) -> Floats:
        """log p(x | mixture) for each row."""
        deviations = np.sqrt(self.variances, dtype=np.float64)
        points = vectors / deviations
        own = np.square(points).sum(axis=1) + np.log(2 * np.pi * deviations**2).sum()
        return affinity(self.means / deviations, np.log(self.weights), points) - own / 2


def affinity(means: Floats, log_weights: Floats, points: Floats) -> Floats:
    """The log-likelihood under unit covariance, less the term that depends on the point alone.

    `means` is (..., Gaussians, features): its leading axes stack mixtures, and lead the result too.
    """
    terms = (means.reshape(-1, means.shape[-1]) @ points.T).reshape(*means.shape[:-1], len(points))
    terms += (log_weights - np.square(means).sum(axis=-1) / 2)[..., None]
    peak = terms.max(axis=-2)
    terms -= peak[..., None, :]
    return peak + np.log(np.exp(terms, out=terms).sum(axis=-2))
