"""Whether a camera repeats one picture."""

import itertools
from collections import deque

import cv2

from biover.types.faces import Box
from biover.types.frames import Frame

STEPS, MIN_MOVING = 3, 2  # of the latest steps from frame to frame, how many must change the face
MIN_CHANGE = 0.3  # grey levels, on average; an encoder goes on touching up a frozen picture by less


class FreezeDetector:
    """A living face, and a working sensor, change from each frame to the next."""

    def __init__(self) -> None:
        self._frames: deque[Frame] = deque(maxlen=STEPS + 1)

    def add(self, frame: Frame) -> None:
        self._frames.append(frame)

    @property
    def latest(self) -> Frame:
        return self._frames[-1]

    def moves(self, face: Box) -> bool:
        """Only the face counts, since a frozen picture may have a running clock drawn on it."""
        crops = [frame.crop(face) for frame in self._frames]
        changes = [
            cv2.norm(before, after, cv2.NORM_L1) / after.size
            for before, after in itertools.pairwise(crops)
            if after.size and before.shape == after.shape
        ]
        return sum(change >= MIN_CHANGE for change in changes) >= MIN_MOVING
