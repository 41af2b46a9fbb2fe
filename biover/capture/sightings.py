"""One person in one frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from biover.faces import Box, Detection, Face, Features, Image
from biover.media.combing import blend_fields, is_combed
from biover.pipeline import Pipeline

AMPLE_EYE_DISTANCE = 40  # px


@dataclass(frozen=True, eq=False)
class Sighting:
    frame: int
    box: Box
    face: Face
    features: Features
    quality: float
    file: int = 0  # which of the capture's files it is from
    trail: object = None  # the same for sightings that motion links; None in a still
    time: float | None = None
    span: tuple[float, float] | None = None  # the stretch of the trail that this was the best frame of


def find(pipeline: Pipeline, image: Image) -> tuple[Image, list[Detection]]:
    """The faces in a picture, and the picture itself, blended if they show the comb of interlacing."""
    found = pipeline.detect(image)
    parts = [image[one.box.window(*image.shape[1::-1])] for one in found] or [image]
    if not any(map(is_combed, parts)):
        return image, found
    return (blended := blend_fields(image)), pipeline.detect(blended)


def describe(
    pipeline: Pipeline, image: Image, detections: Sequence[Detection], boxes: Sequence[Box], frame: int
) -> list[Sighting]:
    """A sighting for each face in `image`. `boxes` say where they are in the whole frame."""
    if not detections:
        return []
    faces = pipeline.align(image, detections)
    features = pipeline.extract(faces)
    return [
        Sighting(frame, box, face, features.take([row]), quality_of(one))
        for row, (one, box, face) in enumerate(zip(detections, boxes, faces, strict=True))
    ]


def quality_of(detection: Detection) -> float:
    """How much a face is likely to tell. The pixels between the eyes fall with both distance and yaw."""
    eye_distance = math.dist(*detection.landmarks[:2])
    return detection.confidence**2 * math.tanh(eye_distance / AMPLE_EYE_DISTANCE)
