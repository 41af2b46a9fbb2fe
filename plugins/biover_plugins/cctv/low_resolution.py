"""The reference as a distant camera would see it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from biover import Face, Image
from biover.toolkit import sharpness

FACE_PER_DROP = 2.5  # a face's height over the drop from its eyes to its mouth


class LowResolution:
    """Adds a copy of each view shrunk until the face is each of `heights` pixels high, and blurred."""

    def __init__(
        self,
        heights: tuple[Annotated[float, Field(ge=8)], ...] = (24.0,),
        blur: Annotated[float, Field(gt=0, description="The lens's blur, in the camera's pixels.")] = 0.7,
    ) -> None:
        self.heights, self.blur = heights, blur

    def augment(self, faces: Sequence[Face]) -> list[Face]:
        return [self._distant(face, height) for face in faces for height in self.heights]

    def _distant(self, face: Face, height: float) -> Face:
        drop = np.linalg.norm(face.landmarks[3:].mean(axis=0) - face.landmarks[:2].mean(axis=0))
        image = self._degraded(face.image, min(height / (FACE_PER_DROP * float(drop)), 1))
        size = min(height, face.condition.size)
        condition = replace(face.condition, size=size, sharpness=sharpness(image, face.landmarks))
        return Face(image, face.landmarks, condition, f"{face.view} {height:g}px".strip())

    def _degraded(self, image: Image, scale: float) -> Image:
        size = image.shape[1::-1]
        small = cv2.resize(
            image, [max(round(side * scale), 1) for side in size], interpolation=cv2.INTER_AREA
        )
        return np.asarray(
            cv2.resize(cv2.GaussianBlur(small, (0, 0), self.blur), size, interpolation=cv2.INTER_CUBIC)
        )
