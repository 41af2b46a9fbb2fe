"""The tracker: stills and tracklets give observations, which are sorted into people."""

from collections.abc import Iterable
from dataclasses import replace

from biover import Frame, Framing, Region, Steps, Track
from biover.toolkit import Reframed
from biover_plugins.tracking.associator import Associator
from biover_plugins.tracking.observations import Observation
from biover_plugins.tracking.settings import Settings
from biover_plugins.tracking.squeezing import Squeeze
from biover_plugins.tracking.stills import observe_still
from biover_plugins.tracking.tracklets import Tracklets
from biover_plugins.tracking.turning import ClipTurn


class MotionTracker(Settings):
    """Follows faces by their motion, checks them with the scorer's `link`, and keeps the best frames."""

    def start(self, steps: Steps, region: Region) -> "MotionTracking":
        return MotionTracking(steps, region, self)


class MotionTracking:
    def __init__(self, steps: Steps, region: Region, settings: Settings) -> None:
        self._steps, self._region, self._settings = steps, region, settings
        self._associator, self._file = Associator(steps, settings.max_frames), 0
        self._start_file()

    def _start_file(self) -> None:
        self._tracklets = Tracklets(self._steps, self._region, self._settings)
        self._squeeze, self._turn, self._framing = Squeeze(), ClipTurn(self._steps, self._settings), Framing()
        self._restored: Reframed | None = None  # a frame of this file, if it was found squeezed or turned

    def update(self, frame: Frame, number: int) -> None:
        if frame.time is not None and not self._tracklets.is_due(frame.time):
            return
        stretch = self._squeeze.framing(frame, self._steps).stretch
        shown = self._shown(frame, Framing(stretch, self._turn.degrees))
        if frame.time is None:
            self._add(observe_still(self._steps, self._area(), self._settings, shown, number))
            return
        observations = list(self._tracklets.update(shown, number, frame.time))
        self._turn.weigh(shown, frame.time, self._tracklets.swept)
        if self._turn.degrees != self._framing.rotate:
            shown = self._shown(frame, Framing(stretch, self._turn.degrees))
            observations = list(self._tracklets.update(shown, number, frame.time))
        self._add(observations)

    def end_file(self) -> None:
        self._add(self._tracklets.finish())
        self._file += 1
        self._start_file()

    def __len__(self) -> int:
        return len(self._associator)

    def tracks(self) -> tuple[Track, ...]:
        return self._associator.tracks()

    def _shown(self, frame: Frame, framing: Framing) -> Frame:
        self._restored = None if framing == Framing() else Reframed(frame, framing)
        if framing != self._framing:
            # What was being followed was seen in the wrong shape, or the wrong way up.
            self._framing, self._tracklets = framing, Tracklets(self._steps, self._area(), self._settings)
        return self._restored or frame

    def _area(self) -> Region:
        """The user's region is in the picture as it is stored."""
        if self._region.box and self._restored:
            return Region(self._restored.shown_box(self._region.box))
        return self._region

    def _add(self, observations: Iterable[Observation]) -> None:
        for observation in observations:
            box = self._restored.source_box(observation.box) if self._restored else observation.box
            framing = Framing(self._framing.stretch, self._framing.rotate or observation.framing.rotate)
            self._associator.add(replace(observation, box=box, file=self._file, framing=framing))
