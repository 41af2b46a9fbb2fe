"""Parallel deformation: measuring how one face changes, and changing another alike (equations 6 and 7)."""

import functools
from dataclasses import dataclass

import cv2
import numpy as np

from biover import Floats, Image, Photo
from biover.toolkit import complete, similarity, transform
from biover_plugins.prototypes.canvas import (
    GRID,
    HEIGHT,
    WIDTH,
    grey,
    inner_face,
    inverse_transform,
    nodes,
    normalise,
    resize,
)
from biover_plugins.prototypes.correspondence import Search, shape
from biover_plugins.prototypes.operators import compose, interpolator, invert, moved, rec_inverse, sample
from biover_plugins.prototypes.vectorising import Fit


@functools.cache
def _taper() -> Floats:
    """A change has to end somewhere inside a photo that is larger than the canvas."""
    inside = np.minimum(nodes(), (WIDTH - 1, HEIGHT - 1) - nodes()).min(axis=2, keepdims=True)
    return np.clip(inside / 24 - 0.05, 0, 1).astype(np.float32)


@dataclass(frozen=True, eq=False)
class ExamplePair:
    """Two photos of one person on the canvas, and the shape of the first."""

    before: Floats  # in the reference's shape
    after: Floats
    shape: Floats

    @classmethod
    def of(cls, before: Floats, own: Floats, anchors: Floats, after: Photo, guess: Floats) -> "ExamplePair":
        """Lay `after` where `guess` moves the eyes, the nose and the middle of the mouth."""
        matrix = similarity(_steady(after.landmarks), _steady(moved(moved(anchors, guess), own)))
        return cls(rec_inverse(before, own), normalise(after.image, matrix, before.shape[2]), own)

    @classmethod
    def between(cls, fit: Fit, landmarks: Floats, after: Photo) -> tuple["ExamplePair", Floats]:
        """The example of two photos alone, and a guess at its change from how their landmarks move."""
        before, later = transform(fit.matrix, complete(landmarks)), complete(after.landmarks)
        matrix = similarity(_steady(later), _steady(before))
        guess = interpolator(before) @ (transform(matrix, later) - before).astype(np.float32)
        picture = normalise(after.image, matrix, fit.picture.shape[2])
        return cls(rec_inverse(fit.picture, fit.shape), picture, fit.shape), guess * inner_face(GRID)

    def change(self, search: Search, guess: Floats, expected: Floats | float = 0.0) -> tuple[Floats, Floats]:
        """Equation 6, carried to the reference's shape. `expected` gives teeth something to match."""
        found = shape(self.after, self.before + expected, search, compose(guess, self.shape))
        after = rec_inverse(self.after, found)
        wanted, seen = ((photo * inner_face()).sum(axis=(0, 1)) for photo in (self.before, after))
        exposure = wanted / (seen + 1)
        return found - self.shape, (after * exposure - self.before) * inner_face()


def _steady(landmarks: Floats) -> Floats:
    return np.vstack([landmarks[:3], landmarks[3:].mean(axis=0)])


def deform(
    image: Image,
    matrix: Floats,
    own: Floats,
    shape_change: Floats,
    texture_change: Floats,
    framing: Floats | None = None,
) -> Image:
    """Equation 7, on the photo itself so that it keeps all its detail.

    `matrix` takes the photo to the canvas, where its shape is `own`. `framing` does so for the result.
    """
    framing, size = matrix if framing is None else framing, image.shape[1::-1]
    back = inverse_transform(matrix).astype(np.float32)
    change = shape_change * _taper()
    pixels = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))
    places = transform(framing.astype(np.float32), pixels)
    origins = places + sample(invert(own + change), places)
    sources = transform(back, places - sample(change, origins))
    warped = cv2.remap(image, sources, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    added = sample(texture_change * resize(inner_face(), texture_change.shape[1::-1]), origins)
    # In full colour, teeth that replaced red lips would come out green on paler ones.
    added = (added + grey(added)) / 2
    return np.clip(warped + added * _contrast(image, back) + 0.5, 0, 255).astype(np.uint8)


def _contrast(image: Image, back: Floats) -> float:
    """A dim photo takes a fainter change."""
    x, y = transform(back, nodes()[55:85:3, 35:65:3]).round().astype(int).T
    skin = image[np.clip(y, 0, image.shape[0] - 1), np.clip(x, 0, image.shape[1] - 1)]
    return float(np.sqrt(skin.mean() / 135))
