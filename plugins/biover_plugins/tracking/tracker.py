"""The tracker: stills and tracklets give observations, which are sorted into people."""

from collections.abc import Iterable
from dataclasses import replace

from biover import Frame, Region, Steps, Track
from biover_plugins.tracking.associator import Associator
from biover_plugins.tracking.observations import Observation
from biover_plugins.tracking.settings import Settings
from biover_plugins.tracking.stills import observe_still
from biover_plugins.tracking.tracklets import Tracklets


class MotionTracker(Settings):
    """Follows faces by their motion, checks them with the scorer's `link`, and keeps the best frames."""

    def start(self, steps: Steps, region: Region) -> "MotionTracking":
        return MotionTracking(steps, region, self)


class MotionTracking:
    def __init__(self, steps: Steps, region: Region, settings: Settings) -> None:
        self._arguments = steps, region, settings
        self._tracklets = Tracklets(*self._arguments)
        self._associator = Associator(steps, settings.max_frames)
        self._file = 0

    def update(self, frame: Frame, number: int) -> None:
        if frame.time is None:
            self._add(observe_still(*self._arguments, frame, number))
        else:
            self._add(self._tracklets.update(frame, number, frame.time))

    def end_file(self) -> None:
        self._add(self._tracklets.finish())
        self._tracklets = Tracklets(*self._arguments)
        self._file += 1

    def __len__(self) -> int:
        return len(self._associator)

    def tracks(self) -> tuple[Track, ...]:
        return self._associator.tracks()

    def _add(self, observations: Iterable[Observation]) -> None:
        for observation in observations:
            self._associator.add(replace(observation, file=self._file))
