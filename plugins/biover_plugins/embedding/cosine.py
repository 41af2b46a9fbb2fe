"""The plain scorer for embeddings."""

from collections.abc import Sequence

import numpy as np

from biover import Features, Floats
from biover.toolkit import unit


class Cosine:
    """The cosine between the mean directions of the two sides. It needs no training."""

    def compare(self, references: Sequence[Features], probes: Sequence[Features]) -> Floats:
        return _directions(references) @ _directions(probes).T


def _directions(people: Sequence[Features]) -> Floats:
    return unit(np.stack([unit(person.vectors.astype(np.float64)).mean(axis=0) for person in people]))
