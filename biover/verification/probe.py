"""From a probe's frames to a capture, in flat memory."""

from collections.abc import Sequence
from dataclasses import replace

from biover.components.contracts import Tracking
from biover.errors import AcquisitionError, InputError
from biover.media import Source, open_clip
from biover.toolkit.cancellation import stop_if_asked
from biover.toolkit.reframing import Reframed
from biover.types.capture import Capture, Presentation, Track
from biover.types.faces import Box, Detection, FaceCrop
from biover.types.frames import Frame
from biover.types.framing import Framing
from biover.types.verdict import Refusal
from biover.verification import results
from biover.verification.pipeline import Pipeline, require_few
from biover.verification.selection import Selection

CONTEXT = 3  # the side of the crop about given eyes, in face heights


class Observer:
    """Takes one capture frame by frame. Frames are numbered on from one file to the next."""

    def __init__(self, pipeline: Pipeline, selection: Selection) -> None:
        self._pipeline, self._selection = pipeline, selection
        self._tracking: Tracking = pipeline.tracker.call("start", pipeline, selection.region)
        self._given: list[Track] = []
        self._first_number = self._next_number = 0
        self._framing: Framing | None = None

    def update(self, frame: Frame) -> None:
        """Raises `AcquisitionError` once there are too many people."""
        stop_if_asked()
        number = self._first_number + frame.index
        self._next_number = number + 1
        if framing := self._selection.framing(frame):
            frame, self._framing = Reframed(frame, framing), framing
        if self._selection.face:
            self._given = [self._track_at(self._selection.face, frame)]
            return
        with self._pipeline.tracker.blamed("update"):
            self._tracking.update(frame, number)
            require_few(len(self._tracking))

    def end_file(self) -> None:
        self._first_number = self._next_number
        with self._pipeline.tracker.blamed("end_file"):
            self._tracking.end_file()
            require_few(len(self._tracking))

    def tracks(self) -> Sequence[Track]:
        tracker = self._pipeline.tracker
        with tracker.blamed("tracks"):
            tracks = self._given or self._tracking.tracks()
        tracker.require(
            results.is_list_of(results.is_track, tracks), "Tracks with a face and a crop for each frame"
        )
        return tracks

    def stored_box(self, frame: Frame, box: Box) -> Box:
        """Where one of a track's boxes lies in a frame as it came."""
        return Reframed(frame, self._framing).source_box(box) if self._framing else box

    def capture(self) -> Capture:
        """Everyone so far, each with what the checks make of them."""
        if tracks := self.tracks():
            return Capture(tuple(self._checked(self._framed(track)) for track in tracks))
        where = " in the region" if self._selection.region.box else ""
        reason = f"no face was found{where}; use a probe that shows one at least 20 px high"
        return Capture(refusal=Refusal("no_face", reason))

    def _track_at(self, detection: Detection, frame: Frame) -> Track:
        if frame.time is not None or frame.index:
            raise InputError("eye positions belong to one picture; for a clip, give a region")
        detection.require_eyes_in("probe", frame.width, frame.height)
        image = frame.pixels()
        faces = self._pipeline.align(image, [detection])
        crop = FaceCrop.around(image, detection, max(CONTEXT, self._pipeline.check_context))
        return Track(self._pipeline.extract(faces), tuple(faces), (crop,), (0,), detection.box)

    def _framed(self, track: Track) -> Track:
        """With the user's corrections, besides any that the tracker made."""
        if not self._framing:
            return track
        rotate = (self._framing.rotate + track.framing.rotate) % 360
        return replace(track, framing=Framing(self._framing.stretch, rotate))

    def _checked(self, track: Track) -> Track:
        if not self._pipeline.checkers:
            return track
        # The features' conditions hold the extractor's measures too.
        pairs = zip(track.faces, track.features.conditions, strict=True)
        faces = tuple(face.measured(condition.measures) for face, condition in pairs)
        refusal, measures = self._pipeline.check(Presentation("probe", track.crops, faces, bool(self._given)))
        return replace(track, features=track.features.measured(measures), refusal=refusal)


def observe(pipeline: Pipeline, probes: Sequence[Source], selection: Selection) -> Capture:
    observer, lost = Observer(pipeline, selection), 0
    try:
        for probe in probes:
            with open_clip(probe, selection.start, selection.end) as clip:
                for frame in clip:
                    observer.update(frame)
                observer.end_file()
                lost += clip.lost
        return replace(observer.capture(), frames_lost=lost)
    except AcquisitionError as error:
        return Capture(refusal=Refusal(error.code, str(error)), frames_lost=lost)
