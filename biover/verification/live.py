"""A claim that is judged as frames arrive, and answered as soon as the evidence suffices."""

import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from biover.errors import AcquisitionError, InputError
from biover.media import Source, read_image
from biover.media.frames import RgbFrame
from biover.media.freezing import FreezeDetector
from biover.types.capture import Capture
from biover.types.frames import Frame
from biover.types.verdict import Outcome, Refusal, Verdict
from biover.verification.probe import Observer

if TYPE_CHECKING:
    from biover.media.camera import Camera

TIMEOUT_S, MAX_TIMEOUT_S = 5.0, 60.0
#: A live claim counts as this many tries. Its looks share most of their frames, so they are far from
#: independent; `benchmarks.door` measures strangers who stay to the end.
LOOKS = 4
FRAME_S = 1 / 25  # the least time between two frames that come with no time of their own
_FROZEN = Refusal("camera_frozen", "the camera repeats one frozen picture; check it, and try again")


class LiveClaim:
    """Make one with `System.watch`, and feed it from one thread."""

    def __init__(
        self, observer: Observer, judge: Callable[[Capture], Verdict], timeout: float | None
    ) -> None:
        self.timeout = TIMEOUT_S if timeout is None else timeout
        if not 0 < self.timeout <= MAX_TIMEOUT_S:
            raise InputError(
                f"the timeout must be above 0 and at most {MAX_TIMEOUT_S:g} seconds; got {timeout}"
            )
        self._observer, self._judge = observer, judge
        self.capture = Capture(refusal=observer.capture().refusal, looks=LOOKS)
        self._verdict, self._ended = judge(self.capture), False
        self._judged: list[tuple[int, ...]] = []
        self._count, self._origin, self._time = 0, 0.0, -FRAME_S

    def update(self, image: Source, seconds: float | None = None) -> Verdict | None:
        """Take the next picture, with its time on any clock. A match or the timeout gives a verdict."""
        if self._ended:
            return self._verdict
        now = time.monotonic() if seconds is None else seconds
        self._origin = self._origin if self._count else now
        self._time = max(now - self._origin, self._time + (FRAME_S if seconds is None else 0))
        if not self._time <= self.timeout:
            return self.finish()
        self._take(RgbFrame(read_image(image), self._count, self._time, live=True))
        self._count += 1
        self._ended |= bool(self._verdict)
        return self._verdict if self._ended else None

    def finish(self) -> Verdict:
        """The verdict on all that has been seen."""
        if not self._ended:
            self._take(None)
            self._ended = True
        return self._verdict

    def follow(self, pictures: Iterable[Source]) -> Verdict:
        for picture in pictures:
            if self.update(picture) is not None:
                break
        return self.finish()

    def follow_camera(self, camera: "Camera") -> Verdict:
        """A match needs the face to move in a frame from after the claim began."""
        freezing = FreezeDetector()
        with closing(camera.frames(self.timeout)) as frames:
            for frame in frames:
                freezing.add(frame)
                self._take(frame)
                if self._ended or (self._verdict and (frame.time or 0) >= 0 and self._moves(freezing)):
                    return self._verdict
        if not self.finish() or self._moves(freezing):
            return self._verdict
        camera.reconnect()
        return replace(self._verdict, outcome=Outcome.INCONCLUSIVE, code=_FROZEN.code, reason=_FROZEN.reason)

    def _moves(self, freezing: FreezeDetector) -> bool:
        track = next(track for track in self.capture.tracks if track.box == self._verdict.box)
        return freezing.moves(self._observer.stored_box(freezing.latest, track.latest_box or track.box))

    def _take(self, frame: Frame | None) -> None:
        """None ends the capture. It is judged again whenever the chosen frames have changed."""
        try:
            if frame:
                self._observer.update(frame)
            else:
                self._observer.end_file()
            chosen = [track.frames for track in self._observer.tracks()]
            if chosen == self._judged:
                return
            self.capture, self._judged = replace(self._observer.capture(), looks=LOOKS), chosen
        except AcquisitionError as error:
            self.capture, self._ended = Capture(refusal=Refusal(error.code, str(error))), True
        self._verdict = self._judge(self.capture)
