"""A probe's frames, and the part of them that is searched."""

from dataclasses import dataclass
from typing import Protocol

from biover.errors import InputError
from biover.types.faces import Box, Image

MARGIN = 0.25  # of a region's sides: a face whose centre is inside may reach outside


class Frame(Protocol):
    """A decoded frame. It is upright, deinterlaced, made square-pixelled and turned to RGB only on demand."""

    index: int
    time: float | None  # seconds from the start of the clip; None for a still
    live: bool  # someone is waiting for the answer, so a tracker should be quick to give a face
    shape_known: bool  # the user has given its aspect, so it is not a recorder's squeezed size
    width: int
    height: int

    def pixels(self, shrink: int = 1) -> Image:
        """The whole frame, `shrink` times smaller each way, rounded down."""

    def crop(self, box: Box) -> Image:
        """`pixels()[box.window(width, height)]`, without the cost of converting the rest."""


@dataclass(frozen=True)
class Region:
    """Where the user says that the claimant is. With no box, anywhere."""

    box: Box | None = None

    def area(self, frame: Frame) -> Box:
        """The part of the frame that has to be searched."""
        whole = Box(0, 0, frame.width, frame.height)
        if self.box is None:
            return whole
        if not self.box.overlap(whole):
            raise InputError(f"the region lies outside the probe, which is {frame.width}x{frame.height} px")
        x, y, width, height = self.box
        across, down = MARGIN * width, MARGIN * height
        wider = Box(x - across, y - down, width + 2 * across, height + 2 * down)
        return wider.clipped(frame.width, frame.height)

    def admits(self, face: Box) -> bool:
        return self.box is None or self.box.contains(*face.centre)
