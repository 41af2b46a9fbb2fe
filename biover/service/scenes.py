"""The whole frames in which a capture's people were seen, for an operator to look at."""

from collections.abc import Collection, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Self

from biover.media import Input, open_clip
from biover.media.camera import Camera
from biover.service.pictures import jpeg
from biover.toolkit.reframing import Reframed
from biover.types.capture import Track
from biover.types.frames import Frame
from biover.verification.selection import Selection
from biover.verification.system import Case

LONGEST_PX, QUALITY = 1280, 80


@dataclass(frozen=True)
class Shot:
    """A frame, made small. Its width and height are the original's, in which the boxes lie."""

    jpeg: bytes
    width: int
    height: int
    time: float | None

    @classmethod
    def of(cls, frame: Frame, selection: Selection) -> Self:
        if framing := selection.framing(frame):
            frame = Reframed(frame, framing)
        shrink = -(-max(frame.width, frame.height) // LONGEST_PX)
        return cls(jpeg(frame.pixels(shrink), LONGEST_PX, QUALITY), frame.width, frame.height, frame.time)


def in_view(case: Case) -> Sequence[Track]:
    """Nobody if the photo was refused: the probe was then read without the claim's options."""
    return case.capture.tracks if case.verdict.box else ()


def marked_frames(case: Case) -> set[int]:
    """Each person is marked once, in the frame that their box is in."""
    return {track.frames[0] for track in in_view(case)}


def read_shots(probes: Sequence[Input], selection: Selection, numbers: Collection[int]) -> dict[int, Shot]:
    """Those frames of the files or, with no numbers, the first. Numbers run on from one file to the next."""
    shots: dict[int, Shot] = {}
    first = number = 0
    for probe in probes:
        with open_clip(probe, selection.start, selection.end) as clip:
            for frame in clip:
                number = first + frame.index
                if number in numbers or not numbers:
                    shots[number] = Shot.of(frame, selection)
                if number >= max(numbers, default=0):
                    return shots
        first = number + 1
    return shots


class RecordedCamera(Camera):
    """A camera for one claim. Its frames can't be read again, so it keeps a small copy of each."""

    def __init__(self, camera: Camera, selection: Selection) -> None:
        self.name, self._camera, self._selection = camera.name, camera, selection
        self.shots: dict[int, Shot] = {}

    def frames(self, timeout: float) -> Generator[Frame, None, None]:
        with closing(self._camera.frames(timeout)) as frames:
            for frame in frames:
                self.shots[frame.index] = Shot.of(frame, self._selection)
                yield frame

    def reconnect(self) -> None:
        self._camera.reconnect()
