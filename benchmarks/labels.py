"""Model-labelled landmarks for the public data sets, from the `default` system's detector."""

import functools
from pathlib import Path

import cv2
import numpy as np

import biover
from benchmarks.data import Row
from biover.toolkit import MIRRORED

_SIDE = 340  # half of a London photo


@functools.cache
def _labeller() -> biover.System:
    return biover.load("default")


def landmarks(path: Path) -> biover.Floats | None:
    """The mean of the photo's answer and its mirror image's, or None unless they agree on a face."""
    image = biover.read_image(path)
    scale = min(_SIDE / max(image.shape), 1)
    small = np.asarray(cv2.resize(image, None, None, scale, scale, cv2.INTER_AREA), np.uint8)
    seen, mirrored = (_labeller().pipeline.detect(one) for one in (small, small[:, ::-1].copy()))
    if not (seen and mirrored):
        return None
    back = mirrored[0].landmarks[MIRRORED] * (-1, 1) + (small.shape[1] - 1, 0)
    if abs(back - seen[0].landmarks).mean() > 0.1 * seen[0].box.height:
        return None
    return ((seen[0].landmarks + back) / 2 + 0.5) / scale - 0.5


def with_landmarks(row: Row, without: str = "") -> Row:
    """The row with a list's landmark columns."""
    points = landmarks(Path(row["path"]))
    return row | {
        f"{name}_{axis}": f"{value:.1f}"
        for name, point in zip(biover.LANDMARKS, () if points is None else points, strict=False)
        for axis, value in zip("xy", point, strict=True)
        if name != without
    }
