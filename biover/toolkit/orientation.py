"""The eight ways in which a picture can be stored."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from biover.types.faces import Detection, Image

Window = tuple[slice, slice]  # rows and columns


class Orientation(NamedTuple):
    """What makes the stored picture upright, in this order."""

    transpose: bool = False
    mirror: bool = False  # left for right
    flip: bool = False  # top for bottom

    def apply(self, image: Image) -> Image:
        if self.transpose:
            image = np.asarray(cv2.transpose(image))
        if self.mirror or self.flip:
            image = np.asarray(cv2.flip(image, -1 if self.mirror and self.flip else int(self.mirror)))
        return image

    def size(self, width: int, height: int) -> tuple[int, int]:
        return (height, width) if self.transpose else (width, height)

    def stored(self, window: Window, width: int, height: int) -> Window:
        """Where a window of the upright picture, which has this size, lies in the stored one."""
        rows, columns = window
        if self.mirror:
            columns = slice(width - columns.stop, width - columns.start)
        if self.flip:
            rows = slice(height - rows.stop, height - rows.start)
        return (columns, rows) if self.transpose else (rows, columns)


#: By the value of the EXIF tag.
EXIF = {
    2: Orientation(mirror=True),
    3: Orientation(mirror=True, flip=True),
    4: Orientation(flip=True),
    5: Orientation(transpose=True),
    6: Orientation(transpose=True, mirror=True),
    7: Orientation(transpose=True, mirror=True, flip=True),
    8: Orientation(transpose=True, flip=True),
}

#: As it is, then each quarter turn.
TURNS = (Orientation(), EXIF[6], EXIF[8], EXIF[3])
#: By degrees clockwise.
BY_DEGREES = dict(zip((0, 90, 270, 180), TURNS, strict=True))


def quarter_turns(
    image: Image, detect: Callable[[Image], Sequence[Detection]], turns: Sequence[Orientation] = TURNS
) -> Iterator[tuple[Orientation, Image, Sequence[Detection]]]:
    """Each turn, the picture so turned, and the faces in it. A turn is searched only when it is asked for."""
    for turn in turns:
        turned = turn.apply(image)
        yield turn, turned, detect(turned)
