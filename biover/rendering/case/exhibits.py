"""A case's files, read again for their hashes, their whole frames and what was done to them."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from biover.errors import InputError
from biover.media import Source, open_clip, read_image
from biover.media.corrections import declared_corrections
from biover.media.inputs import Input, is_pixels, open_input
from biover.toolkit.reframing import Reframed
from biover.types.capture import Track
from biover.types.faces import Face, FaceCrop, Image
from biover.types.frames import Frame
from biover.types.framing import Framing
from biover.verification.selection import Selection


@dataclass(frozen=True, eq=False)
class Picture:
    """A whole frame, with the corrections that the user asked for. The verdict's boxes refer to it."""

    index: int  # in its own file
    time: float | None
    image: Image


@dataclass(eq=False)
class Exhibit:
    source: Source
    name: str
    sha256: str
    size: int  # bytes
    pictures: dict[int, Picture] = field(default_factory=dict)  # by their numbers in the capture
    frames: range = range(0)  # the numbers of all of its frames that were read again
    declared: Sequence[str] = ()  # the corrections that its metadata called for
    asked: Framing | None = None  # those that the user called for


@dataclass(frozen=True, eq=False)
class UsedFrame:
    """A frame that the verdict rests on. A live source leaves no file."""

    number: int
    crop: FaceCrop
    face: Face
    file: Exhibit | None


def read_exhibits(sources: Sequence[Source], selection: Selection, wanted: Collection[int]) -> list[Exhibit]:
    """Each keeps its `wanted` frames, which are numbered on through the files, or else its first."""
    exhibits: list[Exhibit] = []
    for number, source in enumerate(sources, 1):
        first, last = exhibits[-1].frames.stop if exhibits else 0, number == len(sources)
        if is_pixels(source):
            image = read_image(source)
            exhibits.append(
                Exhibit(image, "pixels in memory", hashlib.sha256(image.data).hexdigest(), image.nbytes)
            )
            _keep_frames(exhibits[-1], image, selection, wanted, first, last)
            continue
        with open_input(source) as opened:
            exhibits.append(Exhibit(source, opened.name, _sha256(opened), opened.size))
            frame = _keep_frames(exhibits[-1], opened, selection, wanted, first, last)
            exhibits[-1].declared = declared_corrections(opened, frame)
    return exhibits


def _sha256(opened: Input) -> str:
    digest = hashlib.sha256()
    while block := opened.file.read(1 << 20):
        digest.update(block)
    return digest.hexdigest()


def _keep_frames(
    exhibit: Exhibit, source: Source, selection: Selection, wanted: Collection[int], first: int, last: bool
) -> Frame:
    """Gives the last frame that was read. Only the `last` file may be left early, or numbers would shift."""
    with open_clip(source, selection.start, selection.end) as clip:
        for frame in clip:
            number = first + frame.index
            exhibit.asked, exhibit.frames = selection.framing(frame), range(first, number + 1)
            if number in wanted or not (wanted or exhibit.pictures):
                shown = Reframed(frame, exhibit.asked) if exhibit.asked else frame
                exhibit.pictures[number] = Picture(frame.index, frame.time, shown.pixels())
            if last and number >= max(wanted, default=0):
                break
    return frame


def frames_used(track: Track, files: Sequence[Exhibit]) -> list[UsedFrame]:
    owners = {number: file for file in files for number in file.pictures}
    if files and owners.keys() != set(track.frames):
        raise InputError("these are not the probes, or the options, that the case was made from")
    frames = zip(track.frames, track.crops, track.faces, strict=True)
    return [UsedFrame(number, crop, face, owners.get(number)) for number, crop, face in frames]
