"""Cutting the head and shoulders out of a page, and nothing else."""

import math
from collections.abc import Sequence

import numpy as np

from biover import Box, Detection, Image
from biover.toolkit import shrunk

MAX_SIDE = 800  # px
_ON_A_PAGE = 0.4  # of the picture's width; a higher face is in a photo with no page around it
_EDGE = 8  # grey levels between a print and its page
_PAPER = 140  # the least grey level of a page


def head_and_shoulders(image: Image, detection: Detection, page_width: int) -> tuple[Image, Detection]:
    """About what a 35x45 mm print holds, and where the face is in that."""
    (x, _), top, height = detection.box.centre, detection.box.y, detection.box.height
    frame = Box(x - 0.58 * height, top - 0.3 * height, 1.16 * height, 1.5 * height)
    rows, columns = frame.window(*image.shape[1::-1])
    crop = image[rows, columns]
    shrink = math.ceil(max(crop.shape) / MAX_SIDE)
    crop = shrunk(crop, shrink).copy()
    detection = detection.moved(1, -columns.start, -rows.start).moved(1 / shrink)
    if height < _ON_A_PAGE * page_width:
        _blank_page(crop, detection.box)
    return crop, detection


def paint_out(others: Sequence[Box], image: Image, own: Box) -> Image:
    """Other faces are painted out, so that they are neither stored nor enrolled later."""
    if not others:
        return image
    painted, size = image.copy(), image.shape[1::-1]
    for other in others:
        painted[other.window(*size)] = 128
    painted[own.window(*size)] = image[own.window(*size)]
    return painted


def _blank_page(crop: Image, face: Box) -> None:
    """A print that is tight about the face lets the page's writing in. Give each such margin one colour."""
    height, width = crop.shape[:2]
    rows, columns = face.window(width, height)
    sideways, step = crop.swapaxes(0, 1), max(round(face.height / 64), 1)
    slack = 0.08 * face.height
    for view, reach, along in (
        (crop, rows.start + 1.5 * slack, columns),  # a tight print can cut the forehead
        (crop[::-1], height - rows.stop, columns),
        (sideways, columns.start, rows),
        (sideways[::-1], width - columns.stop, rows),
    ):
        margin = view[: round(reach + slack) : step, along][:, ::step]
        if edge := _straight_edge(margin):
            colour = np.median(margin[:edge], axis=(0, 1))
            if colour.mean() >= _PAPER:  # and not a fringe or a hat
                view[: edge * step] = colour


def _straight_edge(margin: Image) -> int:
    """The row where the colour changes the same way nearly all along, or 0."""
    if len(margin) < 3 or not margin.size:
        return 0
    changes = np.sort(margin[2:].astype(np.int16) - margin[:-2], axis=1)
    few = changes.shape[1] // 12  # a cheek or a hairline can be straight for four fifths of its length
    strength = np.maximum(changes[:, few], -changes[:, -1 - few]).max(axis=1)
    return int(strength.argmax()) + 1 if strength.max() >= _EDGE else 0
