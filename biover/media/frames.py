"""What every clip is made of."""

from collections.abc import Iterator
from typing import Protocol

from biover.toolkit.warps import shrunk
from biover.types.faces import Box, Image
from biover.types.frames import Frame


class Clip(Protocol):
    lost: int  # frames that could not be decoded; final once the clip is read

    def __iter__(self) -> Iterator[Frame]: ...


class RgbFrame:
    shape_known = False

    def __init__(self, image: Image, index: int = 0, time: float | None = None, live: bool = False) -> None:
        self.image, self.index, self.time, self.live = image, index, time, live
        self.height, self.width = image.shape[:2]

    def pixels(self, shrink: int = 1) -> Image:
        return shrunk(self.image, shrink)

    def crop(self, box: Box) -> Image:
        return self.image[box.window(self.width, self.height)]
