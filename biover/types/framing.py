"""Corrections to a picture that is stored squeezed or turned."""

import math
import re
from dataclasses import dataclass

from biover.errors import InputError

MAX_STRETCH = 4


@dataclass(frozen=True)
class Framing:
    stretch: float = 1.0  # how many times wider the picture is made, against its height
    rotate: int = 0  # degrees clockwise, after that

    def __post_init__(self) -> None:
        if self.rotate not in (0, 90, 180, 270):
            raise InputError(f"rotate takes 0, 90, 180 or 270 degrees clockwise, not {self.rotate}")
        if not 1 / MAX_STRETCH <= self.stretch <= MAX_STRETCH:
            raise InputError(
                f"that aspect stretches the picture over {MAX_STRETCH} times; give its true shape"
            )


def parse_aspect(aspect: str | float) -> float:
    """A picture's true width over its height, from 16:9, 16/9, 16x9 or 1.78."""
    try:
        width, *height = map(float, re.split("[:/x×]", str(aspect).lower().replace(",", "."), maxsplit=1))
        ratio = width / (height[0] if height else 1)
    except (ValueError, ZeroDivisionError):
        ratio = math.nan
    if not 0 < ratio < math.inf:
        raise InputError(f"aspect takes the picture's true shape, such as 16:9 or 1.78, not {aspect!r}")
    return ratio
