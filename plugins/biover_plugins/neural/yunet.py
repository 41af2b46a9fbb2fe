"""Face detection with YuNet: a coarse-to-fine search, then a close look at each face."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from biover import ConfigError, Detection, Image, State, read_model
from biover_plugins.alignment.pyramid import Pyramid
from biover_plugins.neural.looking import Looker, roll_of
from biover_plugins.neural.scanning import FAINT, GLANCE, Scanner

SHIPPED = Path(__file__).with_name("landmark_regression.biover")

ENLARGED_SIDES = (160, 224, 320)  # px; further passes of a small picture, while its face is in doubt
CROPPED = 0.3  # the least confidence in a face that the picture was cut around
AMPLE = 44  # px; a pass that sees a face this high also sees those a quarter as high
SKIPPED = 5  # after a pass that sees nothing, one less than this much finer could not end the search
LEVEL = math.radians(12)  # a face that is rolled further is looked at again, level


class YuNet:
    """Finds faces from 20 px high up to one that fills the picture.

    The search stops once it has seen every face of at least a quarter of the largest one's height.
    """

    def __init__(
        self,
        threshold: Annotated[float, Field(gt=0, lt=1, description="The least confidence.")] = 0.7,
        regression: Annotated[
            Path | None, Field(description="A trained `landmark_regression`, in place of the shipped one.")
        ] = None,
    ) -> None:
        self.threshold, self.regression = threshold, regression
        self._scanner, self._looker = Scanner(), Looker()
        self._state: State = {}

    def detect(self, image: Image) -> list[Detection]:
        looked: list[Detection] = []
        pyramid, side = Pyramid(image), max(image.shape[:2])
        searched = 0.0
        for scale in _scales(side):
            if not looked and scale < min(SKIPPED * searched, 0.5):
                continue
            searched = scale
            settled = [one for one in looked if one.confidence >= self.threshold]
            fresh = [one for one in self._scanner.scan(pyramid, scale) if not _among(one, settled)]
            looked += [self._refined(pyramid, one) for one in fresh]
            tallest = max((one.box.height for one in looked if one.confidence >= self.threshold), default=0)
            # Half scale still shows a face of 20 px, and the next pass would cost four times as much.
            if tallest * scale >= AMPLE or (scale >= 0.5 and tallest >= AMPLE) or (scale >= 1 and tallest):
                break
        faces = _distinct(looked)
        return [one for one in faces if one.confidence >= self.threshold] or _cropped_face(faces, image)

    def sweep(self, image: Image) -> list[Detection]:
        """Every face from 14 px high, roughly, at little more than the cost of one pass."""
        pyramid, scales = Pyramid(image), [1.0] if min(image.shape[:2]) < 300 else [1.0, 0.125]
        found = _distinct(one for scale in scales for one in self._scanner.scan(pyramid, scale))
        return [one for one in found if one.confidence >= 0.7 * self.threshold]

    def state(self) -> State:
        """A trained system keeps a copy of the regression, so a later release can't change its scores."""
        self._state = self._state or _read_regression(self.regression or SHIPPED)
        return self._state

    def restore(self, state: State) -> None:
        self._state = state

    def _refined(self, pyramid: Pyramid, rough: Detection) -> Detection:
        if not (look := self._looker.look(pyramid, rough)):
            return replace(rough, confidence=FAINT)
        face = look.corrected(weights := self.state()["landmarks"])
        if abs(roll := roll_of(face)) > LEVEL and (look := self._looker.look(pyramid, face, roll)):
            level = look.corrected(weights)
            return replace(level, confidence=max(level.confidence, face.confidence))
        return face


def _read_regression(path: Path) -> State:
    if "landmarks" not in (state := read_model(path)):
        raise ConfigError(f"{path} is another kind of model; train one with `use: landmark_regression`")
    return state


def _scales(side: int) -> Iterator[float]:
    """From the whole picture in one small pass to its full size, and larger still if it is small."""
    scale = GLANCE / side
    yield scale
    while (scale := 3 * scale) < 0.3:
        yield 2.0 ** round(math.log2(scale))
    yield from (scale for scale in (0.5, 1.0) if side * scale > 1.3 * GLANCE)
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
