"""From probe files to a capture, in flat memory."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from biover.capture.crowd import Crowd
from biover.capture.following import Follower
from biover.capture.selection import Selection
from biover.capture.sightings import Sighting
from biover.capture.stills import sightings_in
from biover.capture.tracks import CROWDED, MAX_PEOPLE, Capture
from biover.errors import AcquisitionError
from biover.media import Clip, Source, open_clip
from biover.pipeline import Pipeline


def observe(pipeline: Pipeline, probes: Sequence[Source], selection: Selection) -> Capture:
    reader, crowd = _Reader(pipeline, selection), Crowd(pipeline)
    try:
        with closing(reader.sightings(probes)) as sightings:
            for sighting in sightings:
                crowd.add(sighting)
                if len(crowd) > MAX_PEOPLE:
                    raise AcquisitionError(CROWDED)
    except AcquisitionError as error:
        return Capture(failure=str(error), frames_lost=reader.lost)
    where = " in the region" if selection.region else ""
    failure = "" if crowd else f"no face was found{where}; use a probe that shows one at least 20 px high"
    return Capture(crowd.tracks(), failure, reader.lost)


@dataclass
class _Reader:
    """Reads several files as one capture. Frames are numbered on from one file to the next."""

    pipeline: Pipeline
    selection: Selection
    lost: int = 0
    frames: int = 0

    def sightings(self, probes: Sequence[Source]) -> Generator[Sighting, None, None]:
        for file, probe in enumerate(probes):
            before = self.frames
            with open_clip(probe, self.selection.start, self.selection.end) as clip:
                for sighting in self._watch(clip, before):
                    yield replace(sighting, file=file, frame=before + sighting.frame)
                self.lost += clip.lost

    def _watch(self, clip: Clip, before: int) -> Iterator[Sighting]:
        follower = Follower(self.pipeline, self.selection)
        for frame in clip:
            self.frames = before + frame.index + 1
            if frame.time is None or self.selection.face:
                yield from sightings_in(self.pipeline, frame, self.selection)
            else:
                yield from follower.watch(frame, frame.time)
        yield from follower.finish()
