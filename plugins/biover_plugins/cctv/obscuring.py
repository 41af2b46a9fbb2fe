"""Noticing a face that motion has smeared, or whose eyes are hidden. It still measures as sharp."""

import cv2
import numpy as np
from numpy.typing import NDArray

from biover import Image

#: For either ratio below: where a face is obscured, and what about 98 other faces in 100 pass.
OBSCURED, CLEAR = 0.33, 0.43
OBSCURED_WORTH = 0.55  # of its quality
_STEPS = (2, 0), (0, 2), (2, 2), (2, -2)  # down and across, in pairs at right angles


def obscuring_factor(aligned: Image) -> float:
    """1 for a face that is not obscured."""
    grey = cv2.resize(cv2.cvtColor(aligned, cv2.COLOR_RGB2GRAY), (56, 56), interpolation=cv2.INTER_AREA)
    wide = grey.astype(np.int16)
    return float(
        np.interp(min(_evenness(wide), _eye_brightness(wide)), (OBSCURED, CLEAR), (OBSCURED_WORTH, 1))
    )


def _eye_brightness(grey: NDArray[np.int16]) -> float:
    """Of the brighter eye, over that of the face's own cheeks."""
    left, right, cheeks = (
        cv2.mean(part)[0] + 1 for part in (grey[23:30, 14:24], grey[23:30, 32:42], grey[33:41, 14:42])
    )
    return max(left, right) / cheeks


def _evenness(grey: NDArray[np.int16]) -> float:
    """The detail along one line over that across it, which motion blur makes small."""
    down, across, *diagonals = (_detail(grey, *step) for step in _STEPS)
    return min(min(pair) / max(pair) for pair in ((down, across), diagonals))


def _detail(grey: NDArray[np.int16], down: int, across: int) -> float:
    """The summed second difference of the inner face, with a floor for a flat one."""
    before, middle, after = (
        grey[17 + side * down : 51 + side * down, 14 + side * across : 42 + side * across]
        for side in (-1, 0, 1)
    )
    return cv2.norm(before + after, middle + middle, cv2.NORM_L1) + 50
