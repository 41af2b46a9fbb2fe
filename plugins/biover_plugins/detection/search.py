"""A coarse-to-fine search for faces, with a close-up of each."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Annotated

from pydantic import Field

from biover import Detection, Image
from biover.toolkit import Pyramid
from biover_plugins.detection.scanning import FIRST_SIDE, Scanner

ENLARGED_SIDES = (160, 224, 320)  # px; further passes of a small picture, while its face is in doubt
MIN_CROP_CONFIDENCE = 0.3  # the least confidence in a face that the picture was cut around
STOP_HEIGHT_PX = 44  # px; a pass that sees a face this high also sees those a quarter as high
SCALE_STEP = (
    5  # while nothing is found, each pass is this much finer; a smaller step can't reach the height above
)

Threshold = Annotated[float, Field(gt=0, lt=1, description="The least confidence.")]


class CoarseToFine(ABC):
    """The search stops once it has seen every face of at least a quarter of the largest one's height."""

    threshold: float

    @property
    @abstractmethod
    def scanner(self) -> Scanner: ...

    @abstractmethod
    def refined(self, pyramid: Pyramid, rough: Detection) -> Detection:
        """What a close-up makes of a face that a pass has seen."""

    def detect(self, image: Image) -> list[Detection]:
        pyramid = Pyramid(image)
        found: list[Detection] = []
        sure: list[Detection] = []
        searched = 0.0
        for scale in _scales(max(image.shape[:2])):
            if not found and scale < min(SCALE_STEP * searched, 0.5):
                continue
            searched = scale
            fresh = [face for face in self.scanner.scan(pyramid, scale) if not _among(face, sure)]
            found += [self.refined(pyramid, face) for face in fresh]
            sure = [face for face in found if face.confidence >= self.threshold]
            if sure and _is_fine_enough(scale, max(face.box.height for face in sure)):
                break
        return _nms(sure) or _cropped_face(_nms(found), image)

    def sweep(self, image: Image) -> list[Detection]:
        """Every face from 14 px high, roughly, at little more than the cost of one pass."""
        pyramid, scales = Pyramid(image), [1.0] if min(image.shape[:2]) < 300 else [1.0, 0.125]
        found = _nms(face for scale in scales for face in self.scanner.scan(pyramid, scale))
        return self.worth_following(found)

    def worth_following(self, faces: Iterable[Detection]) -> list[Detection]:
        return [face for face in faces if face.confidence >= 0.7 * self.threshold]


def _scales(side: int) -> Iterator[float]:
    """From the whole picture in one small pass to its full size, and larger still if it is small."""
    scale = FIRST_SIDE / side
    yield scale
    while (scale := 3 * scale) < 0.3:
        yield 2.0 ** round(math.log2(scale))
    yield from (scale for scale in (0.5, 1.0) if side * scale > 1.3 * FIRST_SIDE)
    yield from (enlarged / side for enlarged in ENLARGED_SIDES if side < enlarged < 8 * side)


def _is_fine_enough(scale: float, tallest: float) -> bool:
    """Whether a search can stop at this scale, given the height of the tallest face that it has found."""
    # Half scale still shows a face of 20 px, and the next pass would cost four times as much.
    return tallest * scale >= STOP_HEIGHT_PX or (scale >= 0.5 and tallest >= STOP_HEIGHT_PX) or scale >= 1


def _among(face: Detection, others: Iterable[Detection]) -> bool:
    return any(face.box.overlap(other.box) > 0.3 or other.box.contains(*face.box.centre) for other in others)


def _nms(found: Iterable[Detection]) -> list[Detection]:
    kept: list[Detection] = []
    for face in sorted(found, key=lambda face: -face.confidence):
        if not _among(face, kept):
            kept.append(face)
    return kept


def _cropped_face(faces: list[Detection], image: Image) -> list[Detection]:
    """A faint face is believed when the picture was cut around it, as cameras that detect faces do."""
    return [
        face
        for face in faces[:1]
        if face.confidence >= MIN_CROP_CONFIDENCE and 5 * face.box.height >= max(image.shape[:2])
    ]
