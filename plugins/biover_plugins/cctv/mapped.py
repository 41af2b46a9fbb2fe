"""What the extractors that give an embedding and a feature map have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import cv2
import numpy as np

from biover import Face, Floats, Image, Measures
from biover.toolkit import unit
from biover_plugins.cctv.obscuring import obscuring_factor

TURNED = 15  # degrees


class Mapped(ABC):
    """A row is the unit embedding, then the unit map. A probe's `quality` rests on the former's length."""

    @abstractmethod
    def parts(self, face: Face, probe: bool) -> tuple[Floats, Floats]:
        """The embedding and the map, each flat and of any length."""

    def extract(self, faces: Sequence[Face]) -> Floats:
        return _rows([self.parts(face, probe=False) for face in faces])

    def extract_probes(self, faces: Sequence[Face]) -> tuple[Floats, list[Measures]]:
        parts = [self.parts(face, probe=True) for face in faces]
        lengths = [float(np.linalg.norm(embedding)) for embedding, _ in parts]
        qualities = [
            length * obscuring_factor(face.image) for length, face in zip(lengths, faces, strict=True)
        ]
        return _rows(parts), [{"quality": quality} for quality in qualities]


def shown(face: Face, side: int | None = None) -> Image:
    """With every turned face looking right, a cell of the map always shows the same part of the head."""
    image = cv2.flip(face.image, 1) if face.condition.yaw < -TURNED else face.image
    if side and side != len(image):
        image = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
    return np.asarray(image, np.uint8)


def _rows(parts: Sequence[tuple[Floats, Floats]]) -> Floats:
    return np.stack(
        [np.concatenate([unit(embedding), unit(feature_map)]) for embedding, feature_map in parts]
    )
