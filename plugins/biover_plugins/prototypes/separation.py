"""Separating the training photos into shapes and textures (section 3.2)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from biover import Floats, InputError, progress
from biover.toolkit import complete, mirror_landmarks, transform
from biover_plugins.prototypes import landmarks as marks
from biover_plugins.prototypes.basis import Basis
from biover_plugins.prototypes.canvas import HEIGHT, WIDTH, grey, normalise
from biover_plugins.prototypes.correspondence import Search
from biover_plugins.prototypes.cutout import Cutout, hair_outline
from biover_plugins.prototypes.operators import interpolator, rec_inverse
from biover_plugins.prototypes.properties import MIN_PEOPLE
from biover_plugins.prototypes.samples import TrainingPhoto
from biover_plugins.prototypes.vectorising import Fit, Vectoriser

_BORDER = np.array(
    [(x, y) for x in (-40, (WIDTH - 1) / 2, WIDTH + 39) for y in (-50, HEIGHT + 40)]
    + [(-40, 180), (WIDTH + 39, 180)]
)


def shapes_and_pictures(fits: Sequence[Fit]) -> tuple[Floats, Floats]:
    """Each face's shape, and its picture in the reference's shape."""
    pictures = [rec_inverse(fit.picture, fit.shape) for fit in fits]
    return np.array([fit.shape for fit in fits]), np.array(pictures)


def bootstrap(photos: Sequence[TrainingPhoto], channels: int) -> tuple[list[Fit], Cutout]:
    """The first method: shapes interpolated from marked points."""
    if len(photos) < MIN_PEOPLE:
        raise InputError(
            f"from_scratch needs {MIN_PEOPLE} neutral frontal photos with a .tem file beside each"
        )
    faces = [marks.read_landmarks(photo.marks) for photo in photos]
    layout = marks.mean_layout(faces)
    matrices = [marks.pose(points, layout) for points in faces]
    pictures = [
        normalise(photo.read().image, matrix, channels)
        for photo, matrix in zip(photos, matrices, strict=True)
    ]
    faces = list(map(transform, matrices, faces))
    outlines = list(map(hair_outline, pictures, faces))
    outline = np.mean(outlines, axis=0)
    outline = (outline + outline[::-1] * (-1, 1) + (WIDTH - 1, 0)) / 2
    mean, *steering = (
        np.vstack([points[marks.STEERING], hair, _BORDER])
        for points, hair in zip([layout, *faces], [outline, *outlines], strict=True)
    )
    spline = interpolator(mean)
    shapes = [spline @ (points - mean).astype(np.float32) for points in steering]
    return list(map(Fit, matrices, pictures, shapes)), Cutout(layout, outline)


def separate(
    photos: Sequence[TrainingPhoto], channels: int, count: int, search: Search
) -> tuple[Basis, list[Fit], Cutout]:
    """Bootstrap from the marked photos, which come first, and add the rest by the six-step iteration."""
    marked = [photo for photo in photos if photo.marks.is_file()]
    known, cutout = bootstrap(marked, channels)
    anchors = np.median(
        [transform(fit.matrix, complete(photo.landmarks)) for fit, photo in zip(known, marked, strict=True)],
        axis=0,
    )
    anchors = (anchors + mirror_landmarks(anchors, WIDTH)) / 2

    def factorise(fits: list[Fit]) -> Basis:
        greys = [replace(fit, picture=grey(fit.picture)) for fit in fits]
        return Basis.of(*shapes_and_pictures(greys), anchors, count)

    fits, basis = known, factorise(known)
    for _ in range(2 if (others := photos[len(marked) :]) else 0):
        vectoriser = Vectoriser(basis, search, channels)
        fits = known + [vectoriser.fit(photo.read()) for photo in progress(others, "Matching faces")]
        basis = factorise(fits)
    return basis, fits, cutout
