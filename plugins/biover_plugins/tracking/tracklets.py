"""Following faces through a clip by their motion, and extracting only the best frames.

Whole frames are swept quickly, a few times a second. Each tracklet keeps its one best frame, and hands it on
at the end of a segment. Segments start short and grow, so a brief visit still gives several frames, and a
long one costs a frame a second.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from biover import Box, Detection, FaceCrop, Floats, Frame, Image, Region, Steps
from biover.toolkit import shrunk
from biover_plugins.tracking.observations import (
    Observation,
    align_and_extract,
    detect_deinterlaced,
    quality_of,
)
from biover_plugins.tracking.settings import Settings

HALVED_ABOVE = 1_000_000  # pixels; a larger frame is swept at half size
PIXELS_A_SECOND = 1_500_000  # that sweeps may read, so small frames are swept more often
FIRST_SEGMENT_S, SEGMENT_GROWTH = 0.07, 1.15
LIVE_SWEEP_INTERVAL_S = 0.1
# Between these heights, the least confidence of a face rises by this share of the way to 1.
CLEAR_HEIGHTS, CLEAR_SHARE = (24, 56), 1 / 3
MIN_OVERLAP = 0.3  # between a face in a sweep and the same one in a close look


@dataclass(frozen=True, eq=False)
class _BestFrame:
    image: Image
    area: Box  # of the frame, that `image` shows
    detection: Detection  # in the frame
    number: int
    time: float
    wide: FaceCrop | None  # if the checks want more around the face than `image` has


@dataclass(eq=False)
class _Tracklet:
    box: Box
    seen: float
    velocity: Floats = field(default_factory=lambda: np.zeros(2))
    segment: float = FIRST_SEGMENT_S
    since: float = 0.0  # when the segment began
    in_view: tuple[int, int] = (0, 0)  # the numbers of its first frame and its latest
    best: _BestFrame | None = None

    def distance(self, box: Box, time: float, settings: Settings) -> float:
        """From where the face was expected; more than 1 is outside the gate."""
        elapsed = time - self.seen
        miss = math.dist(box.centre, self.box.centre + self.velocity * elapsed) / self.box.height
        gate = settings.gate_radius + settings.gate_growth * elapsed
        return max(miss / gate, abs(math.log2(box.height / self.box.height)))

    def move(self, box: Box, number: int, time: float) -> None:
        if time > self.seen:
            step = np.subtract(box.centre, self.box.centre) / (time - self.seen)
            self.velocity = (self.velocity + step) / 2
        self.box, self.seen = box, time
        if self.best is None:
            self.since = time
        self.in_view = number if self.best is None else self.in_view[0], number


class Tracklets:
    """The faces that are being followed through one clip."""

    def __init__(self, steps: Steps, region: Region, settings: Settings) -> None:
        self._steps, self._region, self._settings = steps, region, settings
        given = settings.min_confidence
        self._min_confidence = steps.track_threshold if given is None else given
        self._tracklets: list[_Tracklet] = []
        self._interval, self._next_sweep = 0.0, -math.inf
        self.swept: list[Detection] = []  # the faces of the latest sweep

    def is_due(self, time: float) -> bool:
        """Whether a frame at that time would be swept."""
        return time >= self._next_sweep

    def update(self, frame: Frame, number: int, time: float) -> Iterator[Observation]:
        if not self.is_due(time):
            return
        for tracklet in self._tracklets:
            if time - tracklet.since >= tracklet.segment:
                yield from self._close_segment(tracklet)
        self.swept = self._sweep(frame, time)
        for tracklet, detection in self._assign(self.swept, time):
            tracklet.move(detection.box, number, time)
            if tracklet.best is None or quality_of(detection) > quality_of(tracklet.best.detection):
                tracklet.best = self._best_frame(frame, detection, number, time)
            if frame.live and tracklet.segment == FIRST_SEGMENT_S:
                yield from self._close_segment(tracklet)
        max_age = self._settings.max_age
        self._tracklets = [kept for kept in self._tracklets if kept.best or time - kept.seen <= max_age]

    def finish(self) -> Iterator[Observation]:
        for tracklet in self._tracklets:
            yield from self._close_segment(tracklet)

    def _best_frame(self, frame: Frame, detection: Detection, number: int, time: float) -> _BestFrame:
        area, wide = detection.box.grown(self._settings.context).clipped(frame.width, frame.height), None
        if self._steps.check_context > self._settings.context:
            around = detection.box.grown(self._steps.check_context).clipped(frame.width, frame.height)
            wide = FaceCrop(frame.crop(around).copy(), detection.moved(1, -around.x, -around.y), time)
        return _BestFrame(frame.crop(area).copy(), area, detection, number, time, wide)

    def _sweep(self, frame: Frame, time: float) -> list[Detection]:
        area = self._region.area(frame)
        shrink = 2 if area.width * area.height > HALVED_ABOVE else 1
        picture = shrunk(frame.crop(area), shrink) if self._region.box else frame.pixels(shrink)
        self._interval = min(picture[..., 0].size / PIXELS_A_SECOND, self._settings.sweep_interval)
        if frame.live:
            self._interval = min(self._interval, LIVE_SWEEP_INTERVAL_S)
        self._next_sweep = time + self._interval
        found = [detection.moved(shrink, area.x, area.y) for detection in self._steps.sweep(picture)]
        return [detection for detection in found if self._region.admits(detection.box)]

    def _assign(self, detections: list[Detection], time: float) -> list[tuple[_Tracklet, Detection]]:
        """Give each face to the nearest free tracklet, or start one."""
        distances = {
            (tracklet, detection): tracklet.distance(detection.box, time, self._settings)
            for tracklet in self._tracklets
            for detection in detections
        }
        pairs: list[tuple[_Tracklet, Detection]] = []
        taken: set[object] = set()
        for pair in sorted(distances, key=distances.__getitem__):
            if distances[pair] <= 1 and taken.isdisjoint(pair):
                pairs.append(pair)
                taken.update(pair)
        for detection in detections:
            if detection not in taken:
                self._tracklets.append(_Tracklet(detection.box, time))
                pairs.append((self._tracklets[-1], detection))
        return pairs

    def _close_segment(self, tracklet: _Tracklet) -> Iterator[Observation]:
        best, tracklet.best = tracklet.best, None
        if best is None:
            return
        # After the first, a segment takes in two sweeps or more, so that there is a frame to choose.
        longer = max(tracklet.segment * SEGMENT_GROWTH, 1.5 * self._interval)
        tracklet.segment = min(longer, self._settings.max_segment)
        rough = best.detection.moved(1, -best.area.x, -best.area.y).box
        image, found = detect_deinterlaced(self._steps, best.image)
        for detection in found:
            if detection.box.overlap(rough) > MIN_OVERLAP and self._is_face(detection):
                yield self._observation(tracklet, best, FaceCrop(image, detection, best.time))
                return

    def _is_face(self, detection: Detection) -> bool:
        """A real face is found the more surely, the larger it is. The back of a head is not."""
        if self._settings.min_confidence is not None or not self._min_confidence:
            return detection.confidence >= self._min_confidence
        share = np.interp(math.log(detection.box.height), np.log(CLEAR_HEIGHTS), (0, CLEAR_SHARE))
        return bool(detection.confidence >= self._min_confidence + share * (1 - self._min_confidence))

    def _observation(self, tracklet: _Tracklet, best: _BestFrame, crop: FaceCrop) -> Observation:
        ((face, features),) = align_and_extract(self._steps, crop.image, [crop.detection])
        exact = crop.detection.moved(1, best.area.x, best.area.y)
        if best.wide:
            x, y = np.subtract(best.wide.detection.box[:2], best.detection.box[:2]).tolist()
            crop = replace(best.wide, detection=exact.moved(1, x, y))
        span = tracklet.since, tracklet.seen
        return Observation(
            best.number,
            exact.box,
            crop,
            face,
            features,
            tracklet=tracklet,
            span=span,
            in_view=tracklet.in_view,
        )
