"""A frame as it should be shown."""

import cv2
import numpy as np

from biover.toolkit.orientation import BY_DEGREES
from biover.types.faces import Box, Image
from biover.types.frames import Frame
from biover.types.framing import Framing


def stretched(image: Image, stretch: float) -> Image:
    """Pixels are made square by adding some, never by dropping any."""
    if stretch == 1:
        return image
    return np.asarray(cv2.resize(image, None, fx=max(stretch, 1), fy=max(1 / stretch, 1)), np.uint8)


class Reframed:
    """A `Frame` that stretches and turns only the parts of another that are asked for."""

    def __init__(self, frame: Frame, framing: Framing) -> None:
        self._frame, self._turn, self._back = (
            frame,
            BY_DEGREES[framing.rotate],
            BY_DEGREES[-framing.rotate % 360],
        )
        self.index, self.time, self.live, self.shape_known = frame.index, frame.time, frame.live, True
        self._across, self._down = max(framing.stretch, 1), max(1 / framing.stretch, 1)
        self.width, self.height = self._turn.size(
            round(frame.width * self._across), round(frame.height * self._down)
        )

    def pixels(self, shrink: int = 1) -> Image:
        size = self._turn.size(max(self.width // shrink, 1), max(self.height // shrink, 1))
        # Shrinking first would lose the squeezed side's detail.
        return self._turn.apply(
            _resized(self._frame.pixels(shrink if self._across == self._down else 1), size)
        )

    def crop(self, box: Box) -> Image:
        rows, columns = self._turn.stored(box.window(self.width, self.height), self.width, self.height)
        size = columns.stop - columns.start, rows.stop - rows.start
        if min(size) <= 0:
            return np.zeros((0, 0, 3), np.uint8)
        source = self.source_box(box.clipped(self.width, self.height))
        around = Box(source.x - 2, source.y - 2, source.width + 4, source.height + 4)
        around = around.clipped(self._frame.width, self._frame.height)
        x = (columns.start + 0.5) / self._across - 0.5 - around.x
        y = (rows.start + 0.5) / self._down - 0.5 - around.y
        matrix, flags = (
            np.array([[1 / self._across, 0, x], [0, 1 / self._down, y]]),
            cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        )
        part = cv2.warpAffine(
            self._frame.crop(around), matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        return self._turn.apply(np.asarray(part, np.uint8))

    def shown_box(self, box: Box) -> Box:
        """Where a box of the other frame lies in this one."""
        size = self._turn.size(self.width, self.height)
        wide = Box(
            box.x * self._across, box.y * self._down, box.width * self._across, box.height * self._down
        )
        rows, columns = self._back.stored(wide.window(*size), *size)
        return Box(columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)

    def source_box(self, box: Box) -> Box:
        """Where a box of this frame lies in the other."""
        rows, columns = self._turn.stored(box.window(self.width, self.height), self.width, self.height)
        width, height = columns.stop - columns.start, rows.stop - rows.start
        return Box(
            columns.start / self._across, rows.start / self._down, width / self._across, height / self._down
        )


def _resized(image: Image, size: tuple[int, int]) -> Image:
    if image.shape[1::-1] == size:
        return image
    method = cv2.INTER_AREA if 2 * size[0] < image.shape[1] or 2 * size[1] < len(image) else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, size, interpolation=method), np.uint8)
