"""Which mixtures of a feature map's channels stay the same for one person from a passport to CCTV.

This is a canonical correlation between references and probes, shared by every cell of the map. Each cell is
one more sample, so a hundred people are enough for a thousand channels. It rests on covariances alone.
"""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from biover import Floats
from biover_plugins.cctv.conditions import ANCHORS, REFERENCE

SHRINKAGE = 0.5  # of the mean variance, added to every direction's

# A reference is enrolled both as it is and shrunk.
_ENROLLED = (REFERENCE, int(np.argmin(ANCHORS[:, 0] + ANCHORS[:, 1])))


class ChannelStatistics:
    """Running sums over maps, in memory that grows with the people and not with their photos."""

    def __init__(self) -> None:
        self._products: Any = 0.0
        self._sums: defaultdict[tuple[str, int, str], Any] = defaultdict(float)
        self._counts: Counter[tuple[str, int, str]] = Counter()

    def add(self, cells: Floats, person: str, site: str, anchor: int) -> None:
        self._products = self._products + (cells.T @ cells).astype(np.float64)
        self._sums[site, anchor, person] += cells
        self._counts[site, anchor, person] += 1

    def mean(self) -> Floats:
        return np.divide(sum(self._sums.values()), self._counts.total())

    def cca_projection(self, count: int) -> Floats | None:
        """A column for each of the `count` best mixtures, at unit variance. None if no one has both kinds."""
        from scipy.linalg import eigh

        total, people = self._centred()
        shared = sum(self._agreement(views) for views in people.values())
        if not np.any(shared):
            return None
        padded = total + SHRINKAGE * np.trace(total) / len(total) * np.eye(len(total))
        directions = eigh(shared + np.transpose(shared), padded)[1][:, ::-1][:, :count]
        variances = (total @ directions * directions).sum(axis=0)
        # A channel that never fires has no variance, and gets no weight.
        alive = variances > 1e-9 * variances.max()
        return (directions / np.sqrt(np.where(alive, variances, np.inf))).astype(np.float32)

    def _centred(self) -> tuple[Floats, dict[str, dict[int, Floats]]]:
        """The channels' covariance, and each person's mean map in each condition, about that condition's."""
        groups, people = defaultdict(list), defaultdict[str, dict[int, Floats]](dict)
        for key in self._sums:
            groups[key[:2]].append(key)
        scatter = self._products.copy()
        for keys in groups.values():
            count = sum(self._counts[key] for key in keys)
            mean = np.sum([self._sums[key] for key in keys], axis=0) / count
            scatter -= count * mean.T @ mean
            for key in keys:
                people[key[2]][key[1]] = self._sums[key] / self._counts[key] - mean
        return scatter / (self._counts.total() * len(mean)), people

    @staticmethod
    def _agreement(views: dict[int, Floats]) -> Any:
        probes = [view for anchor, view in views.items() if anchor != REFERENCE]
        if REFERENCE not in views or not probes:
            return 0.0
        return np.transpose(sum(views[anchor] for anchor in _ENROLLED if anchor in views)) @ sum(probes)
