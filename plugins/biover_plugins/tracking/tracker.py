"""The tracker: stills and tracklets give observations, which are sorted into people."""

from collections.abc import Iterable
from dataclasses import replace

from biover import Box, Frame, Framing, Region, Steps, Track
from biover.toolkit import Reframed
from biover_plugins.tracking.associator import Associator
from biover_plugins.tracking.observations import Observation
from biover_plugins.tracking.settings import Settings
from biover_plugins.tracking.squeezing import Squeeze
from biover_plugins.tracking.stills import observe_still
from biover_plugins.tracking.tracklets import Tracklets


class MotionTracker(Settings):
    """Follows faces by their motion, checks them with the scorer's `link`, and keeps the best frames."""

    def start(self, steps: Steps, region: Region) -> "MotionTracking":
        return MotionTracking(steps, region, self)


class MotionTracking:
    def __init__(self, steps: Steps, region: Region, settings: Settings) -> None:
        self._steps, self._region, self._settings = steps, region, settings
        self._associator = Associator(steps, settings.max_frames)
        self._tracklets = Tracklets(steps, region, settings)
        self._squeeze, self._framing, self._file = Squeeze(), Framing(), 0
        self._restored: Reframed | None = None  # a frame of this file, if it was found squeezed

    def update(self, frame: Frame, number: int) -> None:
        searched = frame.time is None or self._tracklets.is_due(frame.time)
        framing = self._squeeze.framing(frame, self._steps.detect if searched else None)
        if framing != self._framing:
            # What was being followed was seen in the wrong shape.
            self._framing, self._tracklets = (
                framing,
                Tracklets(self._steps, self._area(framing), self._settings),
            )
        self._restored = None if framing == Framing() else Reframed(frame, framing)
        frame = self._restored or frame
        if frame.time is None:
            self._add(observe_still(self._steps, self._area(framing), self._settings, frame, number))
        else:
            self._add(self._tracklets.update(frame, number, frame.time))

    def end_file(self) -> None:
        self._add(self._tracklets.finish())
        self._tracklets = Tracklets(self._steps, self._region, self._settings)
        self._squeeze, self._framing, self._file = Squeeze(), Framing(), self._file + 1

    def __len__(self) -> int:
        return len(self._associator)

    def tracks(self) -> tuple[Track, ...]:
        return self._associator.tracks()

    def _area(self, framing: Framing) -> Region:
        """The user's region is in the picture as it is stored."""
        if not (box := self._region.box):
            return self._region
        across, down = max(framing.stretch, 1), max(1 / framing.stretch, 1)
        return Region(Box(box.x * across, box.y * down, box.width * across, box.height * down))

    def _add(self, observations: Iterable[Observation]) -> None:
        for observation in observations:
            box = self._restored.source_box(observation.box) if self._restored else observation.box
            framing = Framing(self._framing.stretch, observation.framing.rotate)
            self._associator.add(replace(observation, box=box, file=self._file, framing=framing))
