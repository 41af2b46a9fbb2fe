"""The tracker's parameters."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field


@dataclass(frozen=True)
class Settings:
    """A saved system that names no tracker gets these defaults, so they are stored format."""

    min_confidence: Annotated[
        float | None, Field(description="Of a face in a clip. Without it, the detector's `track_threshold`.")
    ] = None
    upright_confidence: Annotated[
        float, Field(description="A face that is less sure than this is tried at each quarter turn.")
    ] = 0.9
    turn_margin: Annotated[
        float,
        Field(ge=0, description="The confidence by which another turn must beat the picture as it came."),
    ] = 0.03
    max_frames: Annotated[int, Field(ge=1, le=64, description="The frames kept of each person.")] = 8
    sweep_interval: Annotated[
        float, Field(ge=0, description="The most seconds between two searches of a whole frame.")
    ] = 0.27
    max_segment: Annotated[
        float, Field(gt=0, description="The most seconds of a tracklet that one best frame stands for.")
    ] = 1.0
    max_age: Annotated[float, Field(ge=0, description="Seconds that a tracklet outlives its last face.")] = (
        1.0
    )
    gate_radius: Annotated[
        float, Field(gt=0, description="How far a face may be from where it was expected, in face heights.")
    ] = 0.7
    gate_growth: Annotated[float, Field(ge=0, description="How much further for each second unseen.")] = 5.0
    context: Annotated[
        float, Field(ge=1, description="The side of the crop kept about a face, in face heights.")
    ] = 2.2
