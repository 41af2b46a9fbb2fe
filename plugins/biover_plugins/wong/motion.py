"""Where each part of a turned face lay in the frontal one, so that a source block can follow it.

The head is a generic one, in units of the drop from the eyes (y = -0.5) to the mouth (y = 0.5). It need only
be near: the regression learns the rest.
"""

import cv2
import numpy as np

from biover import Floats

_EYE_DEPTH = 1.17
_SURFACE = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 201))  # across a row, from ear to ear


def head_motion(frontal: Floats, turned: Floats, yaw: float, side: int) -> Floats:
    """For each pixel of the turned view: the frontal x and y that it shows, and how far it shows the face.

    `frontal` and `turned` are the five landmarks in the two views.
    """
    rows, columns = np.indices((side, side))
    origin, unit = _frame(turned)
    # Work as if the nose pointed right.
    points, sign = (columns + 1j * rows - origin) / unit, np.sign(yaw)
    sine, cosine = np.sin(np.radians(abs(yaw))), np.cos(np.radians(yaw))
    across = sign * points.real + sine * _EYE_DEPTH
    source, seen = np.empty((2, side, side))
    for row, y in enumerate(points.imag.mean(axis=1)):
        x = _SURFACE * _half_width(y)
        # The running maximum leaves out what the nose or the near cheek hides.
        lands = np.maximum.accumulate(cosine * x + sine * _depth(x, y))
        source[row] = np.interp(across[row], lands + 1e-9 * x, x)
        seen[row] = np.clip((lands[-1] - across[row]) / 0.1 + 0.5, 0, 1)
        seen[row] *= np.clip((source[row] / x[-1] + 1) / 0.12, 0, 1)
    origin, unit = _frame(frontal)
    place = origin + unit * (sign * source + 1j * points.imag)
    return np.stack([place.real, place.imag, cv2.GaussianBlur(seen, (0, 0), side / 96)]).astype(np.float32)


def move(face: Floats, motion: Floats) -> Floats:
    """The face as (channels, side, side), with each pixel fetched from its place."""
    x, y, _ = motion
    return np.stack(
        [cv2.remap(plane, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE) for plane in face]
    )


def _frame(landmarks: Floats) -> tuple[complex, complex]:
    eyes, mouth = complex(*landmarks[:2].mean(axis=0)), complex(*landmarks[3:].mean(axis=0))
    return (eyes + mouth) / 2, (mouth - eyes) / 1j


def _half_width(y: float) -> float:
    return float(np.interp(y, (-2, -1, 0, 1, 1.4), (0.8, 1.08, 1.08, 0.8, 0.75)))


def _depth(x: Floats, y: float) -> Floats:
    """How far the surface lies in front of the ears."""
    front = np.interp(y, (-2, -1.3, -0.7, 0.5, 1.1, 1.4), (0.7, 1.2, 1.33, 1.36, 1.25, 0.5))
    nose = np.interp(y, (-0.5, 0.08, 0.28), (0, 0.3, 0)) * np.exp(-((x / 0.22) ** 2))
    return front * np.sqrt(np.maximum(1 - (x / _half_width(y)) ** 2, 0)) + nose
