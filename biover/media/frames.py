"""What every clip is made of."""

from collections.abc import Iterator
from typing import Protocol

import cv2
import numpy as np

from biover.faces import Box, Image


class Frame(Protocol):
    """A decoded frame. It is upright, deinterlaced, made square-pixelled and turned to RGB only on demand."""

    index: int
    time: float | None  # seconds from the start of the clip; None for a still
    width: int
    height: int

    def pixels(self, shrink: int = 1) -> Image:
        """The whole frame, `shrink` times smaller each way, rounded down."""

    def crop(self, box: Box) -> Image:
        """`pixels()[box.window(width, height)]`, without the cost of converting the rest."""


class Clip(Protocol):
    lost: int  # frames that could not be decoded; final once the clip is read

    def __iter__(self) -> Iterator[Frame]: ...


class RgbFrame:
    def __init__(self, image: Image, index: int = 0, time: float | None = None) -> None:
        self.image, self.index, self.time = image, index, time
        self.height, self.width = image.shape[:2]

    def pixels(self, shrink: int = 1) -> Image:
        return shrunk(self.image, shrink)

    def crop(self, box: Box) -> Image:
        return self.image[box.window(self.width, self.height)]


def shrunk(image: Image, shrink: int) -> Image:
    """The mean of each whole block, so that a point's coordinates scale by exactly `shrink`."""
    if shrink == 1:
        return image
    height, width = (max(side // shrink, 1) for side in image.shape[:2])
    blocks = image[: height * shrink, : width * shrink]
    if shrink % 2 == 0 and shrink > 2:  # halving is vectorised, and other factors are not
        return shrunk(shrunk(blocks, 2), shrink // 2)
    return np.asarray(cv2.resize(blocks, (width, height), interpolation=cv2.INTER_AREA))
