"""One person in one frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from biover import Box, Detection, Face, FaceCrop, Features, Framing, Image, Steps
from biover.toolkit import blend_fields, is_interlaced

FULL_EYE_DISTANCE = 40  # px; a larger face tells little more


@dataclass(frozen=True, eq=False)
class Observation:
    frame: int
    box: Box  # in the whole frame
    crop: FaceCrop
    face: Face
    features: Features
    file: int = 0  # which of the capture's files it is from
    tracklet: object = None  # the same for observations that motion links; None in a still
    span: tuple[float, float] | None = None  # the segment of the tracklet that this was the best frame of
    in_view: tuple[int, int] | None = None  # the numbers of that segment's first and last frames
    framing: Framing = field(default_factory=Framing)

    @property
    def quality(self) -> float:
        return quality_of(self.crop.detection)


def detect_deinterlaced(steps: Steps, image: Image) -> tuple[Image, list[Detection]]:
    """The faces in a picture, and the picture itself, with its fields blended if they show interlacing."""
    found = steps.detect(image)
    parts = [image[detection.box.window(*image.shape[1::-1])] for detection in found] or [image]
    if not any(map(is_interlaced, parts)):
        return image, found
    blended = blend_fields(image)
    return blended, steps.detect(blended)


def align_and_extract(
    steps: Steps, image: Image, detections: Sequence[Detection]
) -> list[tuple[Face, Features]]:
    if not detections:
        return []
    faces = steps.align(image, detections)
    features = steps.extract(faces)
    return [(face, features.take([row])) for row, face in enumerate(faces)]


def quality_of(detection: Detection) -> float:
    """How much a face is likely to tell. The pixels between the eyes fall with both distance and yaw."""
    eye_distance = math.dist(*detection.landmarks[:2])
    return detection.confidence**2 * math.tanh(eye_distance / FULL_EYE_DISTANCE)
