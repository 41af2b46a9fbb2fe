"""The aligners."""

from collections.abc import Sequence
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from biover import Detection, Face, Floats, Image
from biover.toolkit import FRONTAL, aligned_face, similarity

Size = Annotated[int, Field(ge=16, le=1024)]
Share = Annotated[float, Field(gt=0, lt=1)]


class _Similarity:
    """Cuts out the square in which the landmarks lie closest to `target`."""

    size: int
    target: Floats
    border = cv2.BORDER_REPLICATE

    def align(self, image: Image, detections: Sequence[Detection]) -> list[Face]:
        return [
            aligned_face(
                image, detection, similarity(detection.landmarks, self.target), self.size, self.border
            )
            for detection in detections
        ]


class Eyes(_Similarity):
    """Puts both eyes at fixed places, as Wong et al. do. The places are shares of the side."""

    def __init__(self, size: Size = 64, eye_distance: Share = 0.5, eye_height: Share = 0.25) -> None:
        self.size = size
        self.target = np.full((5, 2), np.nan)
        self.target[:2] = size * np.array(
            [[0.5 - eye_distance / 2, eye_height], [0.5 + eye_distance / 2, eye_height]]
        )
        self.target -= 0.5


class FivePoint(_Similarity):
    """Fits the eyes, nose and mouth corners to the template of ArcFace-style networks."""

    border = cv2.BORDER_CONSTANT  # they were trained with black beyond the photo's edge

    def __init__(self, size: Size = 112) -> None:
        self.size = size
        self.target = FRONTAL * size / 112
