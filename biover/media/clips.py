"""Any probe as a stream of frames. A still is a clip of one frame."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

import cv2

from biover.faces import Box, Image
from biover.media.stills import Source, read_image


class Frame(Protocol):
    """A decoded frame. It is upright, deinterlaced, made square-pixelled and turned to RGB only on demand."""

    index: int
    time: float | None  # seconds from the start of the clip; None for a still
    width: int
    height: int

    def pixels(self, shrink: int = 1) -> Image:
        """The whole frame, `shrink` times smaller each way."""

    def crop(self, box: Box) -> Image:
        """`pixels()[box.window(width, height)]`, without the cost of converting the rest."""


class Clip(Protocol):
    lost: int  # frames that could not be decoded; final once the clip is read

    def __iter__(self) -> Iterator[Frame]: ...


class _Still:
    index, lost = 0, 0
    time: float | None = None

    def __init__(self, image: Image) -> None:
        self.image = image
        self.height, self.width = image.shape[:2]

    def pixels(self, shrink: int = 1) -> Image:
        if shrink == 1:
            return self.image
        return cv2.resize(self.image, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)

    def crop(self, box: Box) -> Image:
        return self.image[box.window(self.width, self.height)]

    def __iter__(self) -> Iterator[Frame]:
        yield self


@contextmanager
def open_clip(source: Source, start: float | None = None, end: float | None = None) -> Iterator[Clip]:
    yield _Still(read_image(source))
