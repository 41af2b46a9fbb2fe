"""What reading a file does to its pixels because its own metadata says so, in words."""

from biover.media import pictures
from biover.media.inputs import Input
from biover.media.video_frames import VideoFrame
from biover.toolkit.orientation import BY_DEGREES, EXIF, Orientation
from biover.types.frames import Frame
from biover.types.framing import Framing
from biover.types.verdict import framing_steps

_DEGREES = {turn: degrees for degrees, turn in BY_DEGREES.items()}


def declared_corrections(opened: Input, frame: Frame) -> list[str]:
    """`frame` is one of the file's. The file's position is moved, so it must not be in use."""
    if isinstance(frame, VideoFrame):
        display, (across, down) = frame.display, frame.display.stretch
        steps = _steps(across / down, display.orientation)
        return ["deinterlaced", *steps] if frame.interlaced else steps
    if opened.kind == "PDF":
        return ["rendered from PDF"]
    if opened.kind == "DG2":
        return ["taken out of a chip's DG2 file"]
    picture = pictures.open_picture(opened)
    with opened.decoding():
        # The HEIC reader turns the picture itself, and moves the tag.
        turn = EXIF.get(picture.info.get("original_orientation", 1)) or pictures.orientation(picture)
        steps = _steps(pictures.pixel_stretch(picture), turn)
        if picture.mode.startswith(("I", "F", "CMYK")):
            steps.append("converted to 8-bit RGB")
        if picture.has_transparency_data and opened.kind != "GIF":  # there it means "as in the last frame"
            steps.append("laid on white where it is transparent")
        return steps


def _steps(stretch: float, turn: Orientation) -> list[str]:
    mirrored = turn not in _DEGREES
    degrees = _DEGREES[turn._replace(mirror=not turn.mirror) if mirrored else turn]
    return framing_steps(Framing(stretch, degrees)) + ["mirrored"] * mirrored
