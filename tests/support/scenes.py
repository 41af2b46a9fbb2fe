"""Generated people placed in a camera's frame."""

import functools

import cv2
import numpy as np

from tests.support.people import passport

FACE_HEIGHT, FACE_CENTRE = 300, (210, 275)  # in a passport photo


@functools.cache
def _cutout(person, height):
    scale = height / FACE_HEIGHT
    return cv2.resize(passport(person), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def scene(size, people):
    """A frame of that width and height. `people` holds (person, x, y, face height)."""
    frame = np.full((size[1], size[0], 3), passport(0)[0, 0])
    for person, x, y, height in people:
        left, top = np.array((x, y)) - np.array(FACE_CENTRE) * height / FACE_HEIGHT
        shift = np.array([[1, 0, round(left)], [0, 1, round(top)]], float)
        cv2.warpAffine(_cutout(person, height), shift, size, frame, cv2.INTER_NEAREST, cv2.BORDER_TRANSPARENT)
    return frame
