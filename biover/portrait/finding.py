"""Finding the holder's portrait in a photo, scan or chip file."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from biover.errors import InputError
from biover.faces import Detection, Face, Image
from biover.media import Source, read_image, read_pages
from biover.pipeline import Pipeline
from biover.portrait.checks import MOST_ROLL, Check, check_portrait
from biover.portrait.choosing import Candidate, choose
from biover.portrait.cropping import head_and_shoulders, paint_out
from biover.portrait.searching import close_up, search
from biover.portrait.upright import eye_roll, levelled, measure_roll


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
    detection.require_eyes_in("reference", width, height)
    return _Cutout.of(image, detection).portrait(pipeline, eye_roll(detection))


def _search_pages(pipeline: Pipeline, source: Source, number: int | None) -> Portrait:
    # Only what lies around each face is kept, since a document's pages may not all fit in memory.
    cutouts = {}
    with closing(read_pages(source)) as scans:
        for page, scan in enumerate(scans):
            image, detections = search(pipeline, scan)
            for detection in detections:
                cutouts[Candidate.of(page, image, detection)] = _Cutout.of(image, detection, detections)
    holder = cutouts[choose(list(cutouts), number)]
    roll = measure_roll(holder.image, holder.detection)
    return holder.level(pipeline, roll).portrait(pipeline, roll)


@dataclass(frozen=True)
class _Cutout:
    """A face with all of the page that an aligner may want, at full resolution."""

    image: Image
    detection: Detection
    page_width: int

    @classmethod
    def of(cls, page: Image, detection: Detection, everyone: Sequence[Detection] = ()) -> Self:
        rows, columns = detection.box.grown(2.5).window(*page.shape[1::-1])
        shift = 1, -columns.start, -rows.start
        own = detection.moved(*shift)
        others = [one.moved(*shift).box for one in everyone if one is not detection]
        return cls(np.ascontiguousarray(paint_out(others, page[rows, columns], own.box)), own, page.shape[1])

    def level(self, pipeline: Pipeline, roll: float) -> Self:
        """A tilted face is turned level and found again, unless the detector likes it less that way."""
        if abs(roll) <= MOST_ROLL:
            return self
        image = levelled(self.image, self.detection, roll)
        found = close_up(pipeline, image, self.detection)
        keep = found.confidence >= self.detection.confidence - 0.02
        return replace(self, image=image, detection=found) if keep else self

    def portrait(self, pipeline: Pipeline, roll: float) -> Portrait:
        face = pipeline.align(self.image, [self.detection])[0]
        checks = check_portrait(self.image, self.detection, face.condition, roll, self.page_width)
        return Portrait(*head_and_shoulders(self.image, self.detection, self.page_width), face, checks)
