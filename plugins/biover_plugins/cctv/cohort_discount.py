"""An impostor model that follows the reference's neighbourhood.

Faces of one age, colouring or studio score high against each other, and the rarer the kind, the higher.
Discounting what a probe shares with the reference's look-alikes evens this out, with no group ever named.
"""

import numpy as np

from biover import Floats

NEIGHBOURS = 12
ORDINARY = 0.05  # the likeness to a neighbourhood that earns no discount


def discount(references: Floats, probes: Floats, cohort: Floats) -> Floats:
    """For each pair of unit vectors, the part of their cosine that a look-alike would earn too."""
    count = min(NEIGHBOURS, len(cohort))
    likeness = references.astype(cohort.dtype) @ cohort.T
    nearest = likeness >= np.partition(likeness, -count, axis=1)[:, [-count]]
    used = nearest.any(axis=0)
    centres = nearest[:, used] @ cohort[used].astype(np.float64)
    shares = np.vecdot(references, centres) / np.maximum(np.vecdot(centres, centres), 1e-12)
    return np.maximum(np.maximum(shares, 0)[:, None] * (centres @ probes.T) - ORDINARY, 0)
