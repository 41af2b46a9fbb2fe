"""The portrait finder's parameters."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field


@dataclass(frozen=True)
class Settings:
    """A saved system that names no portrait finder gets these defaults, so they are stored format."""

    # Detectors also fire on a face that is sideways or upside down, with less confidence.
    upright_confidence: Annotated[
        float, Field(description="Once a face looks upright and is this sure, no further turn is tried.")
    ] = 0.9
    confidence_margin: Annotated[
        float, Field(ge=0, description="How much less sure than the best a face may be, and still count.")
    ] = 0.15
    level_margin: Annotated[
        float, Field(ge=0, description="How much less sure a tilted face may be once it is turned level.")
    ] = 0.02
    # A smaller or more blurred reference starts to resemble any stranger in a poor probe.
    min_size: Annotated[float, Field(ge=0, description="Forehead to chin, in pixels.")] = 36
    min_sharpness: Annotated[float, Field(ge=0, le=1)] = 0.3
    min_contrast: Annotated[float, Field(ge=0, description="Of the inner face, in grey levels.")] = 12
