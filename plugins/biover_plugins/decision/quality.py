"""Noticing a probe that tells far less than its size, pose and sharpness promise, such as a smeared one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from biover import Condition, Floats

#: Standard deviations below the usual quality: where a probe starts to count as poorer, and as the poorest.
SHORTFALLS = 1.5, 2.5
_POORER = np.array([1, 0, 1, 0])  # the axes of size and sharpness


def qualities(conditions: Sequence[Condition]) -> Floats:
    """The `quality` measure, which is higher for a probe that tells more; NaN where no stage gave one."""
    return np.array([condition.measures.get("quality", np.nan) for condition in conditions])


@dataclass(frozen=True, eq=False)
class UsualQuality:
    coefficients: Floats
    deviation: Floats

    @classmethod
    def fit(cls, quality: Floats, terms: Floats) -> Self | None:
        if np.isnan(quality).any() or len(quality) < 10 * terms.shape[1]:
            return None
        coefficients = np.linalg.lstsq(terms, quality, rcond=1e-3)[0]
        return cls(coefficients, np.array(np.std(quality - terms @ coefficients) + 1e-9))

    def discounted(self, points: Floats, quality: Floats, terms: Floats, poorest: Floats) -> Floats:
        """The points, with those whose quality falls short moved towards the poorest."""
        shortfall = np.nan_to_num((terms @ self.coefficients - quality) / self.deviation)
        return points + np.interp(shortfall, SHORTFALLS, (0, 1))[:, None] * _POORER * (poorest - points)
