"""Finding the holder's portrait in a photo, scan or chip file."""

import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from biover.errors import InputError
from biover.faces import Box, Detection, Face, Image
from biover.media import Source, read_image, read_pages
from biover.media.frames import shrunk
from biover.pipeline import Pipeline
from biover.portrait.checks import Check, check_portrait
from biover.portrait.choosing import Candidate, choose
from biover.portrait.searching import search

MAX_SIDE = 800  # px, of `Portrait.image`


@dataclass(frozen=True, eq=False)
class Portrait:
    image: Image  # upright head and shoulders and nothing else of the page, from which any system can enrol
    detection: Detection  # in `image`
    face: Face
    checks: tuple[Check, ...]


def find_portrait(
    pipeline: Pipeline, source: Source, *, eyes: ArrayLike | None = None, face: int | None = None
) -> Portrait:
    """Raises `AcquisitionError` if there is no face, no one face, or only a very poor one."""
    if face is not None and (face < 1 or eyes is not None):
        raise InputError("choose a face either by its number, counted from 1, or by its eyes' positions")
    if eyes is None:
        return _search_pages(pipeline, source, face)
    image, detection = read_image(source), Detection.at(eyes)
    height, width = image.shape[:2]
    if not all(Box(0, 0, width, height).contains(*eye) for eye in detection.landmarks[:2]):
        raise InputError(f"the eye positions lie outside the reference, which is {width}x{height} px")
    return _Cutting.of(image, detection, []).portrait(pipeline)


def _search_pages(pipeline: Pipeline, source: Source, number: int | None) -> Portrait:
    # Only what lies around each face is kept, since a document's pages may not all fit in memory.
    cuttings = {}
    with closing(read_pages(source)) as scans:
        for page, scan in enumerate(scans):
            image, detections = search(pipeline, scan)
            for detection in detections:
                cuttings[Candidate.of(page, image, detection)] = _Cutting.of(image, detection, detections)
    return cuttings[choose(list(cuttings), number)].portrait(pipeline)


@dataclass(frozen=True)
class _Cutting:
    """A face with all of the page that an aligner may want, at full resolution."""

    image: Image
    detection: Detection
    others: list[Box]
    page_width: int

    @classmethod
    def of(cls, page: Image, detection: Detection, everyone: Sequence[Detection]) -> Self:
        rows, columns = detection.box.grown(2.5).window(*page.shape[1::-1])
        shift = 1, -columns.start, -rows.start
        others = [one.moved(*shift).box for one in everyone if one is not detection]
        return cls(np.ascontiguousarray(page[rows, columns]), detection.moved(*shift), others, page.shape[1])

    def portrait(self, pipeline: Pipeline) -> Portrait:
        face = pipeline.align(self.image, [self.detection])[0]
        checks = check_portrait(self.image, self.detection, face.condition, self.page_width)
        return Portrait(*self._head_and_shoulders(), face, checks)

    def _head_and_shoulders(self) -> tuple[Image, Detection]:
        """What a 35x45 mm print holds, and so none of the writing around one."""
        box = self.detection.box
        frame = Box(
            box.centre[0] - 0.58 * box.height, box.y - 0.3 * box.height, 1.16 * box.height, 1.5 * box.height
        )
        image = self._alone()
        rows, columns = frame.window(*image.shape[1::-1])
        image = image[rows, columns]
        shrink = math.ceil(max(image.shape) / MAX_SIDE)
        return shrunk(image, shrink).copy(), self.detection.moved(1, -columns.start, -rows.start).moved(
            1 / shrink
        )

    def _alone(self) -> Image:
        """With other faces painted out, so that they are neither stored nor enrolled later."""
        if not self.others:
            return self.image
        image, size = self.image.copy(), self.image.shape[1::-1]
        for other in self.others:
            image[other.window(*size)] = 128
        own = self.detection.box.window(*size)
        image[own] = self.image[own]
        return image
