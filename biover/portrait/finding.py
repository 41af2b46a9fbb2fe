"""Finding the holder's portrait in a photo, scan or chip file."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from biover.errors import AcquisitionError
from biover.faces import Detection, Face, Image
from biover.media import Source, read_image
from biover.pipeline import Pipeline


@dataclass(frozen=True)
class Check:
    """One measure of a portrait against its passport limit."""

    name: str
    value: float
    unit: str
    limit: str  # in words, such as "at least 90 px"
    passed: bool


@dataclass(frozen=True, eq=False)
class Portrait:
    image: Image  # upright head and shoulders and nothing else of the page, from which any system can enrol
    detection: Detection  # in `image`
    face: Face
    checks: tuple[Check, ...]


def find_portrait(
    pipeline: Pipeline, source: Source, *, eyes: ArrayLike | None = None, face: int | None = None
) -> Portrait:
    image = read_image(source)
    detections = pipeline.detect(image) if eyes is None else [Detection.at(eyes)]
    if not detections:
        raise AcquisitionError("no face was found in the reference")
    return Portrait(image, detections[0], pipeline.align(image, detections[:1])[0], ())
