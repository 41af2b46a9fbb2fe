"""A second detection of one face, at the size at which YuNet places landmarks best.

A small face is placed most steadily at 68 px, but there the network is blind to roll. It follows roll only
from about 200 px, which helps if the face has the detail to fill them.
"""

from typing import NamedTuple

import cv2
import numpy as np

from biover import Box, Detection, Image
from biover_plugins.alignment.geometry import transform, warp
from biover_plugins.neural.grids import Grids

SMALL, LARGE = 44, 90  # px; between these heights, one look of each kind is blended
LEAST_CONFIDENCE = 0.1
NOSE_BIAS = 0.028  # eye distances; YuNet puts the nose this far left, which reads as 3 degrees of yaw
_MIRRORED = [1, 0, 2, 4, 3]


class _Window(NamedTuple):
    side: int
    face: int
    mirrored: bool = False


_STEADY, _DETAILED = _Window(96, 68), _Window(256, 220)


def look(grids: Grids, image: Image, box: Box) -> Detection | None:
    if box.height >= LARGE:
        return _look(grids, image, box, _DETAILED) or _look(grids, image, box, _STEADY)
    second = _STEADY if box.height < SMALL else _DETAILED
    looks = [_look(grids, image, box, window) for window in (_STEADY, second._replace(mirrored=True))]
    seen = [one for one in looks if one]
    return _mean(seen) if seen else None


def _look(grids: Grids, image: Image, box: Box, window: _Window) -> Detection | None:
    zoom = window.face / box.height
    corner = np.array(box.centre) - window.side / 2 / zoom
    picture = warp(image, np.column_stack([zoom * np.eye(2), (zoom - 1) / 2 - zoom * corner]), window.side)
    picture = np.asarray(cv2.flip(picture, 1)) if window.mirrored else picture
    middle = Box(*[window.side / 4] * 2, *[window.side / 2] * 2)
    for one in grids.faces(picture, LEAST_CONFIDENCE):
        if middle.contains(*one.box.centre):
            one.landmarks[2] += NOSE_BIAS * (one.landmarks[1] - one.landmarks[0])
            return (_mirrored(one, window.side) if window.mirrored else one).moved(1 / zoom, *corner.tolist())
    return None


def _mirrored(face: Detection, side: int) -> Detection:
    box = face.box._replace(x=side - face.box.x - face.box.width)
    landmarks = transform(np.array([[-1.0, 0, side - 1], [0, 1, 0]]), face.landmarks)
    return Detection(box, landmarks[_MIRRORED], face.confidence)


def _mean(looks: list[Detection]) -> Detection:
    weights = np.array([one.confidence for one in looks]) ** 4
    weights /= weights.sum()
    box = Box(*(weights @ np.array([one.box for one in looks])).tolist())
    landmarks = np.tensordot(weights, np.array([one.landmarks for one in looks]), 1)
    return Detection(box, landmarks, max(one.confidence for one in looks))
