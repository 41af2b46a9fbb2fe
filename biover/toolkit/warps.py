"""Resizing and warping without aliasing."""

import math

import cv2
import numpy as np

from biover.toolkit.geometry import transform
from biover.types.faces import FaceCrop, Floats, Image


class Pyramid:
    """A picture and its halvings, each made once. Halving is far quicker than any other averaging."""

    def __init__(self, image: Image) -> None:
        self._levels = [image]

    def resized(self, scale: float) -> Image:
        level = 0
        while scale <= 0.5 and min(self._levels[level].shape[:2]) > 1:
            level, scale = level + 1, 2 * scale
            if level == len(self._levels):
                self._levels.append(_halved(self._levels[-1]))
        image = self._levels[level]
        if scale == 1 or min(image.shape[:2]) * scale < 1:
            return image
        interpolation = cv2.INTER_LINEAR if scale < 1 else cv2.INTER_CUBIC
        return np.asarray(cv2.resize(image, None, fx=scale, fy=scale, interpolation=interpolation))

    def warped(self, matrix: Floats, width: int, height: int, border: int = cv2.BORDER_REPLICATE) -> Image:
        """Apply a transform. A large face is first shrunk, unless a halving that is at hand will do."""
        (a, b, _), (c, d, _) = matrix.tolist()
        zoom = math.sqrt(abs(a * d - b * c))
        halvings = max(int(math.log2(1.35 / zoom)), 0)
        level = min(halvings, len(self._levels) - 1)
        image = self._levels[level]
        matrix = _for_shrunk(matrix, 2**level) if level else matrix
        if halvings > level:
            image, matrix = _shrink_about(image, matrix, 2 ** (halvings - level), width, height)
        flags = cv2.INTER_CUBIC if zoom > 1.3 else cv2.INTER_LINEAR
        return np.asarray(cv2.warpAffine(image, matrix, (width, height), flags=flags, borderMode=border))


def warp(
    image: Image, matrix: Floats, width: int, height: int | None = None, border: int = cv2.BORDER_REPLICATE
) -> Image:
    return Pyramid(image).warped(matrix, width, height or width, border)


def shrunk(image: Image, shrink: int) -> Image:
    """The mean of each whole block, so that a point's coordinates scale by exactly `shrink`."""
    if shrink == 1:
        return image
    height, width = (max(side // shrink, 1) for side in image.shape[:2])
    blocks = image[: height * shrink, : width * shrink]
    if shrink % 2 == 0 and shrink > 2:  # halving is vectorised, and other factors are not
        return shrunk(shrunk(blocks, 2), shrink // 2)
    return np.asarray(cv2.resize(blocks, (width, height), interpolation=cv2.INTER_AREA))


def limited(crop: FaceCrop, height: float) -> FaceCrop:
    """The crop, shrunk if its face is higher than that."""
    scale = min(height / crop.detection.box.height, 1)
    image = cv2.resize(crop.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return FaceCrop(np.asarray(image, np.uint8), crop.detection.moved(scale), crop.time)


def with_margin(image: Image, margin: int) -> Image:
    """In a border of the mean colour of its own edge, and with the even sides that video codecs need."""
    height, width = image.shape[:2]
    colour = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]]).mean(axis=0).tolist()
    sides = margin, margin + height % 2, margin, margin + width % 2
    return np.asarray(cv2.copyMakeBorder(image, *sides, cv2.BORDER_CONSTANT, value=colour), np.uint8)


def _halved(image: Image) -> Image:
    even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
    return np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


def _shrink_about(image: Image, matrix: Floats, shrink: int, width: int, height: int) -> tuple[Image, Floats]:
    """Only the part of the picture that the warp reads, made smaller, and the transform that fits it."""
    corners = np.array([[0, 0], [width, 0], [0, height], [width, height]], np.float64)
    xs, ys = transform(np.asarray(cv2.invertAffineTransform(matrix)), corners).T.tolist()
    columns, rows = _blocks(xs, shrink, image.shape[1]), _blocks(ys, shrink, image.shape[0])
    if not (part := image[rows, columns]).size:
        return image, matrix
    return Pyramid(part).resized(1 / shrink), _for_shrunk(matrix, shrink, columns.start, rows.start)


def _blocks(reach: list[float], shrink: int, limit: int) -> slice:
    """Whole blocks of `shrink` pixels that cover these places, with one to spare at each end."""
    low, high = (int(min(max(end, 0), limit)) for end in (min(reach) - shrink, max(reach) + 2 * shrink))
    return slice(low, high - (high - low) % shrink)


def _for_shrunk(matrix: Floats, shrink: int, left: int = 0, top: int = 0) -> Floats:
    """The same transform, from the picture as it is once cut at that corner and shrunk."""
    centre = (shrink - 1) / 2
    return matrix @ np.array([[shrink, 0, left + centre], [0, shrink, top + centre], [0, 0, 1]])
