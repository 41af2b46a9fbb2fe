"""Where and when the user says that the claimant is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypedDict

from numpy.typing import ArrayLike

from biover.errors import InputError
from biover.types.faces import Box, Detection
from biover.types.frames import Frame, Region
from biover.types.framing import Framing, parse_aspect
from biover.verification.claimant import Claimant


class ProbeOptions(TypedDict, total=False):
    eyes: ArrayLike | None  # in one still; they take the detector's place
    region: Sequence[float] | None  # x, y, width and height
    start: float | None  # seconds
    end: float | None
    aspect: str | float | None  # the picture's true shape as it is stored, such as "16:9"
    rotate: int | None  # degrees clockwise


class ClaimOptions(ProbeOptions, total=False):
    fmr: float | None  # the target, in place of the system's
    claimant: Claimant | None  # the rule, in place of the system's
    timeout: float | None  # seconds, for a live source


@dataclass(frozen=True)
class Selection:
    face: Detection | None
    region: Region
    start: float | None
    end: float | None
    aspect: float | None
    rotate: int

    @classmethod
    def of(
        cls,
        eyes: ArrayLike | None = None,
        region: Sequence[float] | None = None,
        start: float | None = None,
        end: float | None = None,
        aspect: str | float | None = None,
        rotate: int | None = None,
    ) -> Self:
        if eyes is not None and region is not None:
            raise InputError("give either eye positions or a region, not both")
        face = None if eyes is None else Detection.at(eyes)
        box, shape = (
            None if region is None else _box(region),
            None if aspect is None else parse_aspect(aspect),
        )
        return cls(face, Region(box), start, end, shape, Framing(rotate=(rotate or 0) % 360).rotate)

    def framing(self, frame: Frame) -> Framing | None:
        """What the user asks to have done to the frame, if anything."""
        if self.aspect is None and not self.rotate:
            return None
        return Framing(1.0 if self.aspect is None else self.aspect * frame.height / frame.width, self.rotate)


def _box(region: Sequence[float]) -> Box:
    if len(region) != 4 or not all(map(math.isfinite, region)) or min(region[2:]) < 1:
        raise InputError(f"a region is x, y, width and height in pixels, each side at least 1; got {region}")
    return Box(*map(float, region))
