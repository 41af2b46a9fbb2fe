"""A square about one face, in which the face has a set height, is level, and looks to the right."""

import cmath
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from biover import Box, Detection, Floats, Image
from biover.toolkit import MIRRORED, Pyramid, transform
from biover_plugins.detection.grids import read_faces

MIN_CONFIDENCE = 0.1


@dataclass(frozen=True, eq=False)
class Window:
    matrix: Floats  # from the picture to the window
    side: int
    zoom: float
    mirrored: bool

    @classmethod
    def about(cls, box: Box, side: int, face: float, mirrored: bool, roll: float = 0.0) -> Self:
        """`face` is the box's height in the window, and `roll` is in radians."""
        zoom, (x, y) = face / box.height, box.centre
        across, down = (-1 if mirrored else 1) * cmath.rect(zoom, roll), 1j * cmath.rect(zoom, roll)
        rows = [
            [axis.real, axis.imag, (side - 1) / 2 - axis.real * (x - 0.5) - axis.imag * (y - 0.5)]
            for axis in (across, down)
        ]
        return cls(np.array(rows), side, zoom, mirrored)

    def cut(self, pyramid: Pyramid) -> Image:
        return pyramid.warped(self.matrix, self.side, self.side)

    def face(self, cells: Floats) -> Detection | None:
        """The surest face in YuNet's cells for this window that can be the one it was cut about."""
        inner = Box(self.side / 4, self.side / 4, self.side / 2, self.side / 2)
        faces = read_faces(cells, (self.side, self.side), MIN_CONFIDENCE)
        return next((face for face in faces if inner.contains(*face.box.centre)), None)

    def inside(self, landmarks: Floats) -> Floats:
        """The picture's landmarks, in the window."""
        return transform(self.matrix, landmarks[MIRRORED] if self.mirrored else landmarks)

    def outside(self, face: Detection) -> Detection:
        """The window's face, in the picture."""
        inverse = np.asarray(cv2.invertAffineTransform(self.matrix), float)
        landmarks = transform(inverse, face.landmarks[MIRRORED] if self.mirrored else face.landmarks)
        x, y = (inverse @ (face.box.centre[0] - 0.5, face.box.centre[1] - 0.5, 1) + 0.5).tolist()
        width, height = face.box.width / self.zoom, face.box.height / self.zoom
        return Detection(Box(x - width / 2, y - height / 2, width, height), landmarks, face.confidence)
