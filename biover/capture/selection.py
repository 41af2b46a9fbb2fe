"""Where and when the user says that the claimant is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from numpy.typing import ArrayLike

from biover.errors import InputError
from biover.faces import Box, Detection
from biover.media import Frame

MARGIN = 0.25  # of the region's sides: a face whose centre is inside may reach outside


@dataclass(frozen=True)
class Selection:
    face: Detection | None = None
    region: Box | None = None
    start: float | None = None
    end: float | None = None

    @classmethod
    def of(
        cls, eyes: ArrayLike | None, region: Sequence[float] | None, start: float | None, end: float | None
    ) -> Self:
        if eyes is not None and region is not None:
            raise InputError("give either eye positions or a region, not both")
        return cls(
            None if eyes is None else Detection.at(eyes), None if region is None else _box(region), start, end
        )

    def area(self, frame: Frame) -> Box:
        """The part of the frame that has to be searched."""
        whole = Box(0, 0, frame.width, frame.height)
        if self.region is None:
            return whole
        if not self.region.overlap(whole):
            raise InputError(f"the region lies outside the probe, which is {frame.width}x{frame.height} px")
        x, y, width, height = self.region
        wider = Box(
            x - MARGIN * width, y - MARGIN * height, (1 + 2 * MARGIN) * width, (1 + 2 * MARGIN) * height
        )
        return wider.clipped(frame.width, frame.height)

    def admits(self, face: Box) -> bool:
        return self.region is None or self.region.contains(*face.centre)

    def given(self, frame: Frame) -> list[Detection]:
        """The face at the user's eye positions, if they gave any."""
        if self.face is None:
            return []
        if frame.time is not None or frame.index:
            raise InputError("eye positions belong to one picture; for a clip, give a region")
        self.face.require_eyes_in("probe", frame.width, frame.height)
        return [self.face]


def _box(region: Sequence[float]) -> Box:
    if len(region) != 4 or not all(map(math.isfinite, region)) or min(region[2:]) < 1:
        raise InputError(f"a region is x, y, width and height in pixels, each side at least 1; got {region}")
    return Box(*map(float, region))
