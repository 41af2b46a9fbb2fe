"""Model-labelled landmarks for the public data sets, from the `default` system's detector."""

import functools

import cv2
import numpy as np

import biover
from benchmarks.data import Row
from biover_plugins.embedded.frames import MIRRORED

_SIDE = 340  # half of a London photo


@functools.cache
def _labeller() -> biover.System:
    return biover.load("default")


def with_landmarks(row: Row, names: tuple[str, ...] = biover.LANDMARKS) -> Row:
    """The row with those landmarks' columns: the mean of the photo's answer and its mirror image's."""
    image = biover.read_image(row["path"])
    scale = min(_SIDE / max(image.shape), 1)
    small = np.asarray(cv2.resize(image, None, None, scale, scale, cv2.INTER_AREA))
    seen, mirrored = (_labeller().pipeline.detect(one) for one in (small, small[:, ::-1].copy()))
    if not (seen and mirrored and seen[0].box.overlap(_flipped(mirrored[0].box, small)) > 0.5):
        return row
    back = mirrored[0].landmarks[MIRRORED] * (-1, 1) + (small.shape[1] - 1, 0)
    points = ((seen[0].landmarks + back) / 2 + 0.5) / scale - 0.5
    return row | {
        f"{name}_{axis}": f"{value:.1f}"
        for name in names
        for axis, value in zip("xy", points[biover.LANDMARKS.index(name)], strict=True)
    }


def _flipped(box: biover.Box, image: biover.Image) -> biover.Box:
    return box._replace(x=image.shape[1] - box.x - box.width)
