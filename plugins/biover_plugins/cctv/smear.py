"""Noticing a face that motion has smeared. It keeps its edges across the motion, and so measures as sharp."""

import cv2
import numpy as np

from biover import Image

#: The ratio of detail in two directions at which a face is smeared, and which 99 other faces in 100 pass.
SMEARED, UNSMEARED = 0.33, 0.43
SMEARED_WORTH = 0.55  # of its quality
_BEND = np.array([1, 0, -2, 0, 1], np.float32)
_FILTERS = _BEND[:, None], _BEND[None], np.diag(_BEND), np.diag(_BEND)[::-1]  # in pairs, at right angles


def smear_factor(aligned: Image) -> float:
    """1 unless the inner face has far less detail along one line than across it."""
    grey = cv2.resize(cv2.cvtColor(aligned, cv2.COLOR_RGB2GRAY), (56, 56), interpolation=cv2.INTER_AREA)
    inner = grey[15:-3, 12:-12].astype(np.float32)
    down, across, *diagonals = (
        cv2.norm(cv2.filter2D(inner, -1, kernel)[2:-2, 2:-2], cv2.NORM_L1) + 50 for kernel in _FILTERS
    )
    ratio = min(min(pair) / max(pair) for pair in ((down, across), diagonals))
    return float(np.interp(ratio, (SMEARED, UNSMEARED), (SMEARED_WORTH, 1)))
