"""A face's own coordinates, which survive yaw because they rest on the line from the eyes to the mouth.

Points are complex numbers, x + iy. A frame is a pair (origin, unit) that puts the point z of the face at
origin + unit * z of the picture. In it, the middle of the eyes is at -0.5i and that of the mouth at 0.5i.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from biover import Floats, Image
from biover.toolkit import histograms

Points: TypeAlias = NDArray[np.complexfloating[Any, Any]]


def as_points(pairs: Floats) -> Points:
    return np.asarray(pairs[..., 0] + 1j * pairs[..., 1])


def as_pairs(points: Points) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def frames_of(landmarks: Points) -> Points:
    """From (..., 5) landmarks to (..., 2) frames."""
    eyes, mouth = landmarks[..., :2].mean(axis=-1), landmarks[..., 3:].mean(axis=-1)
    return np.stack([(eyes + mouth) / 2, (mouth - eyes) / 1j], axis=-1)


def to_matrix(origin: complex, unit: complex) -> Floats:
    """The 2x3 form of z -> origin + unit * z."""
    return np.array([[unit.real, -unit.imag, origin.real], [unit.imag, unit.real, origin.imag]])


def to_window(frame: Points, span: float, side: int) -> Floats:
    """The transform from the picture to `side` pixels that show `span` units about the frame's origin."""
    scale = side / span / frame[1]
    return to_matrix((side - 1) / 2 * (1 + 1j) - scale * frame[0], scale)


class Pyramid:
    """A grey picture at every half size, from which a window of any scale is cut without aliasing."""

    def __init__(self, grey: Image) -> None:
        self.levels = [grey]

    def cut(self, frame: Points, span: float, side: int) -> Image:
        """The square of `span` units about the frame's origin, in `side` pixels."""
        step = frame[1] * span / side
        return self.sample(frame[0] - step * (side - 1) / 2 * (1 + 1j), step, (side, side))

    def sample(self, corner: complex, step: complex, size: Sequence[int]) -> Image:
        """The picture of that width and height whose pixel z is this one's corner + step * z."""
        level = int(np.clip(np.log2(abs(step) + 1e-9) + 0.4, 0, 10))
        while len(self.levels) <= level:
            self.levels.append(np.asarray(cv2.pyrDown(self.levels[-1])))
        matrix = to_matrix(corner, step) / 2**level
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(
            cv2.warpAffine(self.levels[level], matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        )


@dataclass(frozen=True)
class Window:
    """What a regressor sees of a frame."""

    span: float
    side: int

    def cut(self, pyramid: Pyramid, frames: Points) -> Image:
        return np.stack([pyramid.cut(frame, self.span, self.side) for frame in frames])

    @staticmethod
    def describe(windows: Image) -> Floats:
        return histograms(windows).reshape(len(windows), -1)


SCAN, WIDE, CLOSE = Window(2.8, 24), Window(4.0, 40), Window(2.5, 48)
