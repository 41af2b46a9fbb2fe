"""The part of a clip that was asked for."""

import math
from typing import NamedTuple

from biover.errors import InputError

_ROUNDING = 1e-6


class Span(NamedTuple):
    """From `start` up to, and not including, `end`, in seconds."""

    start: float
    end: float

    def __str__(self) -> str:
        return f"from {self.start:g} s to " + ("the end" if self.end == math.inf else f"{self.end:g} s")

    def begun(self, time: float) -> bool:
        return time >= self.start - _ROUNDING

    def over(self, time: float) -> bool:
        return time >= self.end - _ROUNDING

    def holds(self, time: float) -> bool:
        return self.begun(time) and not self.over(time)

    def empty(self, name: str, lost: int) -> InputError:
        """The error for a clip that gave no frame."""
        if lost or self == (0, math.inf):
            return InputError(f"{name} is too damaged to give a frame {self}; export it again")
        return InputError(f"{name} has no frame {self}; give start and end in seconds from its first frame")
