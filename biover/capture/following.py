"""Following faces through a clip by their motion, and describing only the best frames.

Whole frames are swept quickly, a few times a second. Each trail keeps its one best glimpse, and hands it on
to be described at the end of a stretch. Stretches start short and grow, so a brief visit still gives several
frames, and a long one costs a frame a second.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from biover.capture.selection import Selection
from biover.capture.sightings import Sighting, describe, find, quality_of
from biover.faces import Box, Detection, Floats, Image
from biover.media import Frame
from biover.media.frames import shrunk
from biover.pipeline import Pipeline

HALVED_ABOVE = 1_000_000  # pixels; a larger frame is swept at half size
PIXELS_A_SECOND = 1_500_000  # that sweeps may read, so small frames are swept more often
LONGEST_PAUSE = 0.27  # seconds between sweeps: a visit of one second is seen at least three times
FIRST_STRETCH, GROWTH, LONGEST_STRETCH = 0.07, 1.15, 1.0
PATIENCE = 1.0  # seconds that a trail outlives its last glimpse
REACH, PACE = 0.7, 5.0  # how far a face may be from where it was expected: in heights, and more each second
SURE = 0.75  # a clip offers many frames, and in some the back of a head looks a little like a face
CONTEXT = 2.2  # the side of the picture kept about a face, in heights


@dataclass(frozen=True, eq=False)
class _Glimpse:
    image: Image
    area: Box
    detection: Detection  # in the frame
    frame: int
    time: float


@dataclass(eq=False)
class _Trail:
    box: Box
    seen: float
    velocity: Floats = field(default_factory=lambda: np.zeros(2))
    stretch: float = FIRST_STRETCH
    since: float = 0.0
    best: _Glimpse | None = None

    def distance(self, box: Box, time: float) -> float:
        """From where the face was expected; more than 1 is out of reach."""
        elapsed = time - self.seen
        miss = math.dist(box.centre, self.box.centre + self.velocity * elapsed) / self.box.height
        return max(miss / (REACH + PACE * elapsed), abs(math.log2(box.height / self.box.height)))

    def extend(self, detection: Detection, frame: Frame, time: float) -> None:
        if time > self.seen:
            step = np.subtract(detection.box.centre, self.box.centre) / (time - self.seen)
            self.velocity = (self.velocity + step) / 2
        self.box, self.seen = detection.box, time
        if self.best is None:
            self.since = time
        if self.best is None or quality_of(detection) > quality_of(self.best.detection):
            area = detection.box.grown(CONTEXT).clipped(frame.width, frame.height)
            self.best = _Glimpse(frame.crop(area).copy(), area, detection, frame.index, time)


class Follower:
    def __init__(self, pipeline: Pipeline, selection: Selection) -> None:
        self._pipeline, self._selection = pipeline, selection
        self._trails: list[_Trail] = []
        self._pause, self._next_sweep = 0.0, -math.inf

    def watch(self, frame: Frame, time: float) -> Iterator[Sighting]:
        if time < self._next_sweep:
            return
        for trail in self._trails:
            if time - trail.since >= trail.stretch:
                yield from self._close_stretch(trail)
        detections = self._sweep(frame, time)
        self._match(detections, frame, time)
        self._trails = [trail for trail in self._trails if trail.best or time - trail.seen <= PATIENCE]

    def finish(self) -> Iterator[Sighting]:
        for trail in self._trails:
            yield from self._close_stretch(trail)

    def _sweep(self, frame: Frame, time: float) -> list[Detection]:
        area = self._selection.area(frame)
        shrink = 2 if area.width * area.height > HALVED_ABOVE else 1
        picture = shrunk(frame.crop(area), shrink) if self._selection.region else frame.pixels(shrink)
        self._pause = min(picture[..., 0].size / PIXELS_A_SECOND, LONGEST_PAUSE)
        self._next_sweep = time + self._pause
        found = [one.moved(shrink, area.x, area.y) for one in self._pipeline.sweep(picture)]
        return [one for one in found if self._selection.admits(one.box)]

    def _match(self, detections: list[Detection], frame: Frame, time: float) -> None:
        """Give each face to the nearest free trail, or start one."""
        pairs = [(trail.distance(one.box, time), trail, one) for trail in self._trails for one in detections]
        taken: set[object] = set()
        for distance, trail, one in sorted(pairs, key=lambda pair: pair[0]):
            if distance <= 1 and taken.isdisjoint((trail, one)):
                trail.extend(one, frame, time)
                taken |= {trail, one}
        for one in detections:
            if one not in taken:
                self._trails.append(_Trail(one.box, time))
                self._trails[-1].extend(one, frame, time)

    def _close_stretch(self, trail: _Trail) -> Iterator[Sighting]:
        if not (best := trail.best):
            return
        # After the first, a stretch takes in two sweeps or more, so that there is a frame to choose.
        trail.best, trail.stretch = None, min(max(trail.stretch * GROWTH, 1.5 * self._pause), LONGEST_STRETCH)
        rough = best.detection.moved(1, -best.area.x, -best.area.y).box
        image, found = find(self._pipeline, best.image)
        exact = [one for one in found if one.box.overlap(rough) > 0.3 and one.confidence >= SURE]
        boxes = [one.moved(1, best.area.x, best.area.y).box for one in exact[:1]]
        for sighting in describe(self._pipeline, image, exact[:1], boxes, best.frame):
            yield replace(sighting, trail=trail, time=best.time, span=(trail.since, trail.seen))
