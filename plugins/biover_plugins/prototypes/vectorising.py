"""Finding the shape and texture of a photo that has no landmarks but a detector's (section 3.2)."""

from dataclasses import dataclass

import numpy as np

from biover import Floats, Photo
from biover_plugins.alignment.geometry import similarity, transform
from biover_plugins.prototypes.basis import Basis, attention
from biover_plugins.prototypes.canvas import GRID, inner_face, nodes, normalise, resize
from biover_plugins.prototypes.components import Projector, combine
from biover_plugins.prototypes.correspondence import WORKING, Search, shape
from biover_plugins.prototypes.operators import rec_inverse

ROUNDS = 3
_FACE = inner_face(GRID)[..., 0] > 0


@dataclass(frozen=True, eq=False)
class Fit:
    matrix: Floats  # from the photo to the canvas
    picture: Floats  # the photo on the canvas, with its light evened
    shape: Floats


class Vectoriser:
    """Matches photos against a grey basis."""

    def __init__(self, basis: Basis, search: Search, channels: int = 1) -> None:
        self.basis, self.search, self.channels = basis, search, channels
        self.reference = resize(basis.reference, WORKING)
        self.textures = np.array([resize(texture, WORKING) for texture in basis.textures])
        # The noise terms keep a component at zero until the photo gives real evidence for it.
        self.of_shape = Projector(basis.shapes, attention(GRID), noise=100)
        self.of_texture = Projector(self.textures, attention(WORKING), noise=2000)

    def fit(self, photo: Photo) -> Fit:
        """Steps 1 and 3 to 6. Any turn, scale and shift goes from the shape to the matrix."""
        matrix = similarity(photo.landmarks, self.basis.anchors)
        picture = resize(normalise(photo.image, matrix, 1), WORKING)
        model, placed = self.reference, np.zeros_like(nodes())
        pose: Floats = np.eye(2, 3)
        reduced = placed
        for _ in range(ROUNDS):
            found = nodes() + shape(picture, model, self.search, placed)
            pose = similarity((nodes() + reduced)[_FACE], found[_FACE])
            reduced = combine(self.of_shape(transform(_inverse(pose), found) - nodes()), self.basis.shapes)
            placed = (transform(pose, nodes() + reduced) - nodes()).astype(np.float32)
            texture = rec_inverse(picture, placed) - self.reference
            model = self.reference + combine(self.of_texture(texture), self.textures)
        matrix = _inverse(pose) @ np.vstack([matrix, (0, 0, 1)])
        return Fit(matrix, normalise(photo.image, matrix, self.channels), reduced)


def _inverse(matrix: Floats) -> Floats:
    return np.linalg.inv(np.vstack([matrix, (0, 0, 1)]))[:2]
