"""Finding the holder's portrait in a photo or on the pages of a document."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from biover import Detection, Image, Portrait, Steps
from biover_plugins.passport.choosing import Candidate, choose
from biover_plugins.passport.cropping import head_and_shoulders, paint_out
from biover_plugins.passport.limits import MAX_ROLL, inner_face, passport_checks, require_usable
from biover_plugins.passport.searching import close_up, search
from biover_plugins.passport.settings import Settings
from biover_plugins.passport.upright import eye_roll, levelled, measure_roll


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
        others = [other.moved(*shift).box for other in everyone if other is not detection]
        return cls(np.ascontiguousarray(paint_out(others, page[rows, columns], own.box)), own, page.shape[1])


class PassportFinder(Settings):
    """Finds the holder at any quarter turn, past ghost portraits, and cuts out head and shoulders."""

    def find(self, steps: Steps, pages: Iterable[Image], number: int | None) -> Portrait:
        # Only what lies around each face is kept, since a document's pages may not all fit in memory.
        cutouts = {}
        for page, scan in enumerate(pages):
            image, detections = search(steps, scan, self.upright_confidence)
            for detection in detections:
                cutouts[Candidate.of(page, image, detection)] = _Cutout.of(image, detection, detections)

        def one_person(rivals: list[Candidate]) -> bool:
            chosen = (cutouts[rival] for rival in rivals)
            return steps.all_match([steps.align(cutout.image, [cutout.detection])[0] for cutout in chosen])

        holder = cutouts[choose(list(cutouts), number, self.confidence_margin, one_person)]
        roll = measure_roll(holder.image, holder.detection)
        return self._portrait(steps, self._level(steps, holder, roll), roll)

    def cut(self, steps: Steps, image: Image, detection: Detection) -> Portrait:
        return self._portrait(steps, _Cutout.of(image, detection), eye_roll(detection))

    def _level(self, steps: Steps, cutout: _Cutout, roll: float) -> _Cutout:
        """A tilted face is turned level and found again, unless the detector likes it less that way."""
        if abs(roll) <= MAX_ROLL:
            return cutout
        image = levelled(cutout.image, cutout.detection, roll)
        found = close_up(steps, image, cutout.detection)
        keep = found.confidence >= cutout.detection.confidence - self.level_margin
        return replace(cutout, image=image, detection=found) if keep else cutout

    def _portrait(self, steps: Steps, cutout: _Cutout, roll: float) -> Portrait:
        image, detection = cutout.image, cutout.detection
        face, grey = steps.align(image, [detection])[0], inner_face(image, detection)
        require_usable(face.condition, grey, self)
        checks = passport_checks(grey, detection, face.condition, roll, cutout.page_width)
        return Portrait(*head_and_shoulders(image, detection, cutout.page_width), face, checks)
