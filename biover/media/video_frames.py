"""A decoded video frame, kept as YUV planes until some of it is wanted."""

import functools
import math
import struct
from dataclasses import dataclass
from fractions import Fraction

import av
import cv2
import numpy as np

from biover.toolkit.orientation import Orientation, Window
from biover.toolkit.warps import shrunk
from biover.types.faces import Box, Floats, Image
from biover.types.framing import MAX_STRETCH

_PLANAR = {f"yuv{scale}{chroma}p" for scale in ("", "j") for chroma in (420, 422, 444)}
_FULL_RANGE, _YCGCO = 2, 8
# The shares of red and blue in luma, by H.273's number for the matrix. Untagged video is BT.601.
_BT601, _LUMA = (0.299, 0.114), {1: (0.2126, 0.0722), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
_MARGIN = 4  # stored pixels around a window, for the filters to read; it keeps fields and chroma in step


@dataclass(frozen=True)
class Display:
    """How a stream's frames are meant to be shown."""

    orientation: Orientation
    stretch: tuple[float, float]  # across and down; pixels are made square by adding some, never by dropping

    @classmethod
    def of(cls, pixel_aspect: Fraction | None, first: av.VideoFrame) -> "Display":
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix)) if matrix else (1, 0, 0, 0, 1)
        return cls(Orientation(abs(b) > abs(a), a + c < 0, b + d < 0), (1, 1)).with_aspect(pixel_aspect)

    def with_aspect(self, pixel_aspect: Fraction | None) -> "Display":
        aspect = float(pixel_aspect or 1)
        aspect = aspect if 1 / MAX_STRETCH <= aspect <= MAX_STRETCH else 1.0
        return Display(self.orientation, (max(aspect, 1), max(1 / aspect, 1)))


class VideoFrame:
    live = shape_known = False

    def __init__(self, frame: av.VideoFrame, display: Display, index: int, time: float | None) -> None:
        self._frame, self.display, self.index, self.time = frame, display, index, time
        self._matrix, self.interlaced = frame.colorspace, frame.interlaced_frame
        self._size = round(frame.width * display.stretch[0]), round(frame.height * display.stretch[1])
        self.width, self.height = display.orientation.size(*self._size)

    def pixels(self, shrink: int = 1) -> Image:
        if shrink == 1:
            return self.crop(Box(0, 0, self.width, self.height))
        width, height = max(self.width // shrink, 1), max(self.height // shrink, 1)
        orientation = self.display.orientation
        blocks = slice(0, min(height * shrink, self.height)), slice(0, min(width * shrink, self.width))
        window, size = orientation.stored(blocks, self.width, self.height), orientation.size(width, height)
        return orientation.apply(
            self._rgb([_resized(self._field(plane, window), size) for plane in self._planes])
        )

    def crop(self, box: Box) -> Image:
        rows, columns = window = box.window(self.width, self.height)
        if rows.start >= rows.stop or columns.start >= columns.stop:
            return np.zeros(
                (max(rows.stop - rows.start, 0), max(columns.stop - columns.start, 0), 3), np.uint8
            )
        orientation = self.display.orientation
        return orientation.apply(self._square(orientation.stored(window, self.width, self.height)))

    def _field(self, plane: Image, window: Window) -> Image:
        """The window of a plane, to the nearest pixel. Of interlaced video, it is every other row."""
        (rows, columns), down, across = window, plane.shape[0] / self._size[1], plane.shape[1] / self._size[0]
        plane = plane[
            int(rows.start * down) : math.ceil(rows.stop * down),
            int(columns.start * across) : math.ceil(columns.stop * across),
        ]
        return plane[::2] if self._frame.interlaced_frame else plane

    def _square(self, window: Window) -> Image:
        """A window of the frame as stored, but with square pixels."""
        (rows, columns), (across, down) = window, self.display.stretch
        left, right = _widened(columns, across, self._frame.width)
        top, bottom = _widened(rows, down, self._frame.height)
        image = self._rgb([self._part(plane, left, top, right, bottom) for plane in self._planes])
        if across == down:
            return image[rows.start - top : rows.stop - top, columns.start - left : columns.stop - left]
        x, y = (columns.start + 0.5) / across - 0.5 - left, (rows.start + 0.5) / down - 0.5 - top
        return np.asarray(
            cv2.warpAffine(
                image,
                np.array([[1 / across, 0, x], [0, 1 / down, y]]),
                (columns.stop - columns.start, rows.stop - rows.start),
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REPLICATE,
            )
        )

    def _part(self, plane: Image, left: int, top: int, right: int, bottom: int) -> Image:
        """A window of one plane, deinterlaced and brought to luma's resolution."""
        down, across = round(self._frame.height / plane.shape[0]), round(self._frame.width / plane.shape[1])
        part = plane[top // down : -(-bottom // down), left // across : -(-right // across)]
        if self._frame.interlaced_frame:
            part = _deinterlaced(part)
        if (across, down) != (1, 1):
            part = np.asarray(cv2.resize(part, None, fx=across, fy=down, interpolation=cv2.INTER_LINEAR))
        return part[: bottom - top, : right - left]

    @functools.cached_property
    def _planar(self) -> av.VideoFrame:
        if self._frame.format.name in _PLANAR:
            return self._frame
        # FFmpeg converts from only some matrices, so luma and chroma are taken as they are, for `_to_rgb`.
        return self._frame.reformat(
            format="yuv444p", src_colorspace="ITU601", dst_colorspace="ITU601", threads=1
        )

    @functools.cached_property
    def _planes(self) -> list[Image]:
        return [
            np.ndarray((plane.height, plane.width), np.uint8, memoryview(plane), strides=(plane.line_size, 1))
            for plane in self._planar.planes
        ]

    def _rgb(self, planes: list[Image]) -> Image:
        full = self._planar.color_range == _FULL_RANGE or self._planar.format.name.startswith("yuvj")
        from_rgb = self._frame.format.is_rgb or self._frame.format.has_palette
        return np.asarray(cv2.transform(cv2.merge(planes), _to_rgb(0 if from_rgb else self._matrix, full)))


def _widened(span: slice, stretch: float, limit: int) -> tuple[int, int]:
    """The stored pixels behind a span of square ones."""
    start = (int(span.start / stretch) // _MARGIN - 1) * _MARGIN
    return max(start, 0), min((int(span.stop / stretch) // _MARGIN + 2) * _MARGIN, limit)


def _resized(plane: Image, size: tuple[int, int]) -> Image:
    """Halving is several times quicker than area averaging, and leaves too little to alias."""
    while plane.shape[1] >= 2 * size[0] and plane.shape[0] >= 2 * size[1]:
        plane = shrunk(plane, 2)
    return plane if plane.shape[::-1] == size else np.asarray(cv2.resize(plane, size))


def _deinterlaced(plane: Image) -> Image:
    """Hold each odd row between the rows around it. Combs go, and what stands still keeps most detail."""
    result = plane.copy()
    above, below = plane[:-2:2], plane[2::2]
    result[1:-1:2] = plane[1:-1:2].clip(np.minimum(above, below), np.maximum(above, below))
    return result


@functools.cache
def _to_rgb(matrix: int, full_range: bool) -> Floats:
    red, blue = _LUMA.get(matrix, _BT601)
    forward = np.array([red, 1 - red - blue, blue])
    forward = np.array(
        [forward, ((0, 0, 1) - forward) / (2 - 2 * blue), ((1, 0, 0) - forward) / (2 - 2 * red)]
    )
    if matrix == _YCGCO:
        forward = np.array([[1, 2, 1], [-1, 2, -1], [2, 0, -2]]) / 4
    black, gains = (0, (1, 1, 1)) if full_range else (16, (255 / 219, 255 / 224, 255 / 224))
    inverse = np.linalg.inv(forward) * gains
    return np.column_stack([inverse, -inverse @ (black, 128, 128)])
