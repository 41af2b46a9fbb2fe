"""Noticing a probe that tells far less than its size, pose and sharpness promise, such as a smeared one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from biover import Condition, Floats

#: Standard deviations below the usual quality: where a probe starts to tell less, and where it tells nothing.
SHORTFALLS = 2.0, 3.0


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

    def emptiness(self, quality: Floats, terms: Floats) -> Floats:
        """From 0 for a probe of usual quality to 1 for one on which the holder scores as a stranger does."""
        shortfall = np.nan_to_num((terms @ self.coefficients - quality) / self.deviation)
        return np.interp(shortfall, SHORTFALLS, (0, 1))
