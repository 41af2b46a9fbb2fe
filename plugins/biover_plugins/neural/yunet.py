"""Face detection with YuNet: a coarse-to-fine search, then a close look at each face."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from biover import Detection, Image
from biover_plugins.alignment.geometry import resize
from biover_plugins.neural.grids import Grids
from biover_plugins.neural.looking import look

FIRST_SIDE = 112  # px; the picture's longer side in the first pass
ENLARGED_SIDES = (160, 224, 448)  # px; further passes over a small picture, while its face is in doubt
FAINT = 0.2  # the least confidence that earns a close look
CROPPED = 0.3  # the least confidence in a face that the picture was cut around
CERTAIN = 0.85  # below this, a tiny profile is often misplaced
AMPLE = 44  # px; a pass that sees a face this high also sees those a quarter as high
SKIPPED = 5  # after a pass that sees nothing, one less than this much finer could not end the search
TILE, TILE_OVERLAP = 2048, 128  # px; they bound the memory of one pass


class YuNet:
    """Finds faces from 20 px high up to one that fills the picture.

    The search stops once it has seen every face of at least a quarter of the largest one's height.
    """

    def __init__(
        self, threshold: Annotated[float, Field(gt=0, lt=1, description="The least confidence.")] = 0.7
    ) -> None:
        self.threshold = threshold
        self._grids = Grids()

    def detect(self, image: Image) -> list[Detection]:
        looked: list[Detection] = []
        side = max(image.shape[:2])
        enough = CERTAIN if side < ENLARGED_SIDES[1] else self.threshold
        searched = 0.0
        for scale in _scales(side):
            if not looked and scale < min(SKIPPED * searched, 0.5):
                continue
            searched = scale
            settled = [one for one in looked if one.confidence >= enough]
            fresh = [one for one in self._pass(image, scale) if not _among(one, settled)]
            looked += [look(self._grids, image, one.box) or replace(one, confidence=FAINT) for one in fresh]
            tallest = max((one.box.height for one in looked if one.confidence >= enough), default=0)
            # Half scale still shows a face of 20 px, and the next pass would cost four times as much.
            if tallest * scale >= AMPLE or (scale >= 0.5 and tallest >= AMPLE) or (scale >= 1 and tallest):
                break
        faces = _distinct(looked)
        return [one for one in faces if one.confidence >= self.threshold] or _cropped_face(faces, image)

    def sweep(self, image: Image) -> list[Detection]:
        """Every face from 14 px high, roughly, at little more than the cost of one pass."""
        scales = [1.0] if min(image.shape[:2]) < 300 else [1.0, 0.125]
        found = _distinct(one for scale in scales for one in self._pass(image, scale))
        return [one for one in found if one.confidence >= 0.7 * self.threshold]

    def _pass(self, image: Image, scale: float) -> list[Detection]:
        picture = resize(image, scale)
        height, width = picture.shape[:2]
        corners = (range(0, max(side - TILE_OVERLAP, 1), TILE - TILE_OVERLAP) for side in (width, height))
        found = [
            one.moved(1, x, y)
            for x, y in itertools.product(*corners)
            for one in self._run(picture[y : y + TILE, x : x + TILE])
        ]
        return [one.moved(1 / scale) for one in found]

    def _run(self, picture: Image) -> list[Detection]:
        """The network wants sides that are multiples of 32, and a margin about a face that fills them."""
        sides = picture.shape[:2]
        down, across = (FIRST_SIDE + 16 - side if max(sides) <= FIRST_SIDE else -side % 32 for side in sides)
        top, left = down // 2, across // 2
        padded = cv2.copyMakeBorder(picture, top, down - top, left, across - left, cv2.BORDER_CONSTANT)
        return [one.moved(1, -left, -top) for one in self._grids.faces(np.asarray(padded), FAINT)]


def _scales(side: int) -> Iterator[float]:
    """From the whole picture in one small pass to its full size, and larger still if it is small."""
    scale = FIRST_SIDE / side
    yield scale
    while (scale := 3 * scale) < 0.3:
        yield 2.0 ** round(np.log2(scale))
    yield from (scale for scale in (0.5, 1.0) if side * scale > 1.3 * FIRST_SIDE)
    yield from (enlarged / side for enlarged in ENLARGED_SIDES if side < enlarged < 8 * side)


def _among(face: Detection, others: Iterable[Detection]) -> bool:
    return any(face.box.overlap(other.box) > 0.3 or other.box.contains(*face.box.centre) for other in others)


def _distinct(found: Iterable[Detection]) -> list[Detection]:
    kept: list[Detection] = []
    for one in sorted(found, key=lambda one: -one.confidence):
        if not _among(one, kept):
            kept.append(one)
    return kept


def _cropped_face(faces: list[Detection], image: Image) -> list[Detection]:
    """A faint face is believed when the picture was cut around it, as cameras that detect faces do."""
    return [
        one for one in faces[:1] if one.confidence >= CROPPED and 5 * one.box.height >= max(image.shape[:2])
    ]
