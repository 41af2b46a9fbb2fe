"""Noticing a face that motion has smeared. It keeps its edges across the motion, and so measures as sharp."""

import cv2
import numpy as np
from numpy.typing import NDArray

from biover import Image

#: The ratio of detail in two directions at which a face is smeared, and which 99 other faces in 100 pass.
SMEARED, UNSMEARED = 0.33, 0.43
SMEARED_WORTH = 0.55  # of its quality
_STEPS = (2, 0), (0, 2), (2, 2), (2, -2)  # down and across, in pairs at right angles


def smear_factor(aligned: Image) -> float:
    """1 unless the inner face has far less detail along one line than across it."""
    grey = cv2.resize(cv2.cvtColor(aligned, cv2.COLOR_RGB2GRAY), (56, 56), interpolation=cv2.INTER_AREA)
    down, across, *diagonals = (_detail(grey.astype(np.int16), *step) for step in _STEPS)
    ratio = min(min(pair) / max(pair) for pair in ((down, across), diagonals))
    return float(np.interp(ratio, (SMEARED, UNSMEARED), (SMEARED_WORTH, 1)))


def _detail(grey: NDArray[np.int16], down: int, across: int) -> float:
    """The summed second difference of the inner face, with a floor for a flat one."""
    before, middle, after = (
        grey[17 + side * down : 51 + side * down, 14 + side * across : 42 + side * across]
        for side in (-1, 0, 1)
    )
    return cv2.norm(before + after, middle + middle, cv2.NORM_L1) + 50
