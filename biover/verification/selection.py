"""Where and when the user says that the claimant is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypedDict

from numpy.typing import ArrayLike

from biover.errors import InputError
from biover.types.faces import Box, Detection
from biover.types.frames import Region
from biover.verification.claimant import Claimant


class ProbeOptions(TypedDict, total=False):
    eyes: ArrayLike | None  # in one still; they take the detector's place
    region: Sequence[float] | None  # x, y, width and height
    start: float | None  # seconds
    end: float | None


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

    @classmethod
    def of(
        cls,
        eyes: ArrayLike | None = None,
        region: Sequence[float] | None = None,
        start: float | None = None,
        end: float | None = None,
    ) -> Self:
        if eyes is not None and region is not None:
            raise InputError("give either eye positions or a region, not both")
        face = None if eyes is None else Detection.at(eyes)
        return cls(face, Region(None if region is None else _box(region)), start, end)


def _box(region: Sequence[float]) -> Box:
    if len(region) != 4 or not all(map(math.isfinite, region)) or min(region[2:]) < 1:
        raise InputError(f"a region is x, y, width and height in pixels, each side at least 1; got {region}")
    return Box(*map(float, region))
