"""Face detection with YuNet: a coarse-to-fine search, then a close look at each face."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from biover import Box, Detection, Image, model_path
from biover_plugins.alignment.geometry import resize, transform, warp
from biover_plugins.neural.anchors import decode
from biover_plugins.neural.engine import Network

FIRST_SIDE = 112  # px; the picture's longer side in the first pass
FAINT = 0.25  # the least confidence that earns a close look
AMPLE = 44  # px; a pass that sees a face this high also sees those a quarter as high
LOOK_SIDE, LOOK_FACE = 96, 68  # px; the landmarks are steadiest on a face of about this height
SMALL = 64  # px; a smaller face is also looked at in the mirror
TILE, TILE_OVERLAP = 2048, 128  # px; they bound the memory of one pass
MIRRORED = [1, 0, 2, 4, 3]


class YuNet:
    """Finds faces from 20 px high up to one that fills the picture.

    The search stops once it has seen every face of at least a quarter of the largest one's height.
    """

    def __init__(
        self, threshold: Annotated[float, Field(gt=0, lt=1, description="The least confidence.")] = 0.7
    ) -> None:
        self.threshold = threshold
        self._network = Network(lambda: model_path("yunet"), batch_shape=(-1, -1, -1), bgr=True)

    def detect(self, image: Image) -> list[Detection]:
        looked: list[Detection] = []
        for scale in _scales(max(image.shape[:2])):
            sure = [one for one in looked if one.confidence >= self.threshold]
            fresh = [one for one in self._pass(image, scale) if not _among(one, sure)]
            looked += [self._look(image, one.box) or replace(one, confidence=FAINT) for one in fresh]
            tallest = max((one.box.height for one in looked if one.confidence >= self.threshold), default=0)
            # Half scale still shows a face of 20 px, and the next pass would cost four times as much.
            if tallest * scale >= AMPLE or (scale >= 0.5 and tallest >= AMPLE):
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
        """The network wants sides that are multiples of 32, and a margin about a face that fills the frame."""
        height, width = picture.shape[:2]
        margin = 8 if max(height, width) <= FIRST_SIDE else 0
        down, across = (2 * margin + -(side + 2 * margin) % 32 for side in (height, width))
        top, left = down // 2, across // 2
        padded = cv2.copyMakeBorder(picture, top, down - top, left, across - left, cv2.BORDER_CONSTANT)
        found = decode(self._network(np.asarray(padded)[None]), padded.shape[1], FAINT)
        return [one.moved(1, -left, -top) for one in found]

    def _look(self, image: Image, box: Box) -> Detection | None:
        """Detect again, with the face at the size that suits the network."""
        zoom, (x, y) = LOOK_FACE / box.height, box.centre
        corner = x - LOOK_SIDE / 2 / zoom, y - LOOK_SIDE / 2 / zoom
        shift = (zoom - 1) / 2 - zoom * np.array(corner)
        window = warp(image, np.column_stack([zoom * np.eye(2), shift]), LOOK_SIDE)
        looks = [self._central(window)]
        if box.height < SMALL:
            looks.append(_mirrored(self._central(np.asarray(cv2.flip(window, 1)))))
        seen = [one for one in looks if one]
        return _mean(seen).moved(1 / zoom, *corner) if seen else None

    def _central(self, window: Image) -> Detection | None:
        middle = Box(*[LOOK_SIDE / 4] * 2, *[LOOK_SIDE / 2] * 2)
        found = decode(self._network(window[None]), LOOK_SIDE, FAINT / 2)
        return next((one for one in found if middle.contains(*one.box.centre)), None)


def _scales(side: int) -> Iterator[float]:
    """From the whole picture in one small pass to its full size, and larger still if it is small."""
    scale = FIRST_SIDE / side
    yield scale
    while (scale := 3 * scale) < 0.3:
        yield 2.0 ** round(np.log2(scale))
    yield from (scale for scale in (0.5, 1.0) if side * scale > 1.3 * FIRST_SIDE)
    if side < 400:
        yield max(2.0, 2 * FIRST_SIDE / side)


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
        one for one in faces[:1] if one.confidence >= FAINT and 5 * one.box.height >= max(image.shape[:2])
    ]


def _mirrored(face: Detection | None) -> Detection | None:
    if face is None:
        return None
    box = face.box._replace(x=LOOK_SIDE - face.box.x - face.box.width)
    mirror = np.array([[-1.0, 0, LOOK_SIDE - 1], [0, 1, 0]])
    return Detection(box, transform(mirror, face.landmarks)[MIRRORED], face.confidence)


def _mean(looks: list[Detection]) -> Detection:
    weights = np.array([one.confidence for one in looks]) ** 4
    box = np.average([one.box for one in looks], axis=0, weights=weights)
    landmarks = np.average([one.landmarks for one in looks], axis=0, weights=weights)
    return Detection(Box(*box.tolist()), landmarks, max(one.confidence for one in looks))
