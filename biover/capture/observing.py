"""From probe files to a capture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from numpy.typing import ArrayLike

from biover.capture.tracks import Capture, Track
from biover.faces import Box, Detection
from biover.media import Source, read_image
from biover.pipeline import Pipeline


@dataclass(frozen=True)
class Selection:
    face: Detection | None
    region: Box | None
    start: float | None
    end: float | None

    @classmethod
    def of(
        cls, eyes: ArrayLike | None, region: Sequence[float] | None, start: float | None, end: float | None
    ) -> Self:
        return cls(
            None if eyes is None else Detection.at(eyes), None if region is None else Box(*region), start, end
        )


def observe(pipeline: Pipeline, probes: Sequence[Source], selection: Selection) -> Capture:
    image = read_image(probes[0])
    detections = [selection.face] if selection.face else pipeline.detect(image)
    if not detections:
        return Capture(failure="no face was found")
    faces = pipeline.align(image, detections)
    features = pipeline.extract(faces)
    return Capture(
        tuple(Track(features.take([i]), (faces[i],), (0,), detections[i].box) for i in range(len(faces)))
    )
