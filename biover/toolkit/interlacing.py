"""Interlacing that no metadata declares, as in a still saved from an analogue camera's recorder."""

import cv2
import numpy as np

from biover.types.faces import Image

INTERLACED = 0.8  # ordinary photos measure from 0.35 to 0.75


def is_interlaced(image: Image) -> bool:
    """Whether a row differs from its neighbours about as much as from the next rows of its own field."""
    if len(image) < 8 or not image.size:
        return False
    rows = image[:, :: max(image.shape[1] // 64, 1), 1].astype(np.int16)
    across = np.abs(rows[2:] - 2 * rows[1:-1] + rows[:-2]).mean()
    within = np.abs(rows[4:] - 2 * rows[2:-2] + rows[:-4]).mean()
    return bool(across > INTERLACED * within)


def blend_fields(image: Image) -> Image:
    return np.asarray(cv2.sepFilter2D(image, -1, np.ones(1), np.array([0.25, 0.5, 0.25])))
