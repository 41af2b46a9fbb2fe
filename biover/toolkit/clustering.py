"""Sorting vectors by direction."""

import numpy as np
from numpy.typing import NDArray

from biover.toolkit.geometry import unit
from biover.types.faces import Floats

ROUNDS = 10


def cluster(vectors: Floats, count: int) -> NDArray[np.intp]:
    """Each vector's cluster, by spherical k-means. The same vectors give the same clusters."""
    centres = vectors[np.random.default_rng(0).choice(len(vectors), count, replace=False)]
    for _ in range(ROUNDS):
        labels = (vectors @ unit(centres).T).argmax(axis=1)
        centres = np.zeros_like(centres)
        np.add.at(centres, labels, vectors)
    return labels
