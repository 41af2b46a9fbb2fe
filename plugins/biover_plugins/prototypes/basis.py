"""The reference face, and the principal components of shape and texture about it."""

import functools
from dataclasses import dataclass
from typing import Self

import numpy as np

from biover import Floats
from biover_plugins.prototypes.canvas import GRID, HEIGHT, WIDTH, inner_face, oval
from biover_plugins.prototypes.components import Projector, combine, principal_components
from biover_plugins.prototypes.operators import Vector, mirror


def importance(size: tuple[int, int]) -> Floats:
    """How much each place counts. Hair varies most, and would otherwise take up most components."""
    return inner_face(size) + 0.08 * (oval(2.7, -1.9, 2.2, size) < 1).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Basis:
    reference: Floats
    shapes: Floats  # a component in each row, one standard deviation long
    textures: Floats
    anchors: Floats  # where a detector puts the five landmarks on the reference

    @classmethod
    def of(cls, shapes: Floats, pictures: Floats, anchors: Floats, count: int) -> Self:
        """Equation 3 and step 2, from pictures in the reference's shape and their mirror images."""
        shapes = np.concatenate([shapes, mirror(shapes)])
        pictures = np.concatenate([pictures, pictures[:, :, ::-1]])
        reference = pictures.mean(axis=0)
        pictures -= reference
        return cls(
            reference,
            principal_components(shapes - shapes.mean(axis=0), count, importance(GRID)),
            principal_components(pictures, count, importance((WIDTH, HEIGHT))),
            anchors,
        )

    def __len__(self) -> int:
        return len(self.shapes) + len(self.textures)

    def vector(self, coordinates: Floats) -> Vector:
        of_shape, of_texture = np.split(coordinates, [len(self.shapes)])
        return Vector(combine(of_shape, self.shapes), combine(of_texture, self.textures), coordinates)

    def locate(self, shape: Floats, texture: Floats) -> Vector:
        """A shape and a texture as they are, with the coordinates of the nearest face in the space."""
        of_shape, of_texture = self._projectors
        return Vector(shape, texture, np.concatenate([of_shape(shape), of_texture(texture)]))

    @functools.cached_property
    def _projectors(self) -> tuple[Projector, Projector]:
        return Projector(self.shapes, importance(GRID)), Projector(self.textures, importance((WIDTH, HEIGHT)))
