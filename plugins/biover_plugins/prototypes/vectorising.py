"""Finding the shape and texture of a photo that has no landmarks but a detector's (section 3.2)."""

from dataclasses import dataclass

import numpy as np

from biover import Floats, Photo
from biover.toolkit import similarity, transform
from biover_plugins.prototypes.basis import Basis, importance
from biover_plugins.prototypes.canvas import (
    GRID,
    inner_face,
    inverse_transform,
    nodes,
    normalise,
    resize,
    whole_head,
)
from biover_plugins.prototypes.components import Projector, combine
from biover_plugins.prototypes.correspondence import WORKING, Search, shape
from biover_plugins.prototypes.operators import interpolator, moved, rec_inverse, zero_shape

ROUNDS = 3
_SLACK = 5.0  # px on the canvas: a little more than a detector errs by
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
        self.spline = interpolator(basis.anchors) * whole_head()
        # The noise terms keep a component at zero until the photo gives real evidence for it.
        self.of_shape = Projector(basis.shapes, importance(GRID), noise=100)
        self.of_texture = Projector(self.textures, importance(WORKING), noise=2000)

    def fit(self, photo: Photo) -> Fit:
        """Steps 1 and 3 to 6. Any turn, scale and shift goes from the shape to the matrix."""
        matrix = similarity(photo.landmarks, self.basis.anchors)
        picture = resize(normalise(photo.image, matrix, 1), WORKING)
        detected = transform(matrix, photo.landmarks)
        model, placed, reduced = self.reference, zero_shape(), zero_shape()
        for _ in range(ROUNDS):
            found = nodes() + self._tethered(shape(picture, model, self.search, placed), detected)
            pose = similarity((nodes() + reduced)[_FACE], found[_FACE])
            coordinates = self.of_shape(transform(inverse_transform(pose), found) - nodes())
            reduced = combine(_likely(coordinates), self.basis.shapes)
            placed = (transform(pose, nodes() + reduced) - nodes()).astype(np.float32)
            texture = rec_inverse(picture, placed) - self.reference
            model = self.reference + combine(_likely(self.of_texture(texture)), self.textures)
        matrix = inverse_transform(pose) @ np.vstack([matrix, (0, 0, 1)])
        return Fit(matrix, normalise(photo.image, matrix, self.channels), reduced)

    def _tethered(self, found: Floats, detected: Floats) -> Floats:
        """Outside a studio, shadows and glasses lead the search astray. It may not leave the detector far."""
        offsets = np.nan_to_num(detected - moved(self.basis.anchors, found))
        excess = 1 - _SLACK / np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True), _SLACK)
        return found + self.spline @ (offsets * excess).astype(np.float32)


def _likely(coordinates: Floats) -> Floats:
    """No further from the mean than a real face lies."""
    return coordinates / max(1, np.sqrt(np.mean(np.square(coordinates))) / 1.3)
