"""How closely a photo is redrawn from its components."""

import itertools

import cv2
import numpy as np

from benchmarks.generator.shared import Table, frontals, generator
from biover import Floats
from biover.toolkit.geometry import transform
from biover_plugins.prototypes import landmarks as marks
from biover_plugins.prototypes.basis import Basis
from biover_plugins.prototypes.canvas import EYE_DISTANCE, grey
from biover_plugins.prototypes.correspondence import Search
from biover_plugins.prototypes.operators import moved, rec, texture
from biover_plugins.prototypes.vectorising import Fit, Vectoriser


def pixels_off(basis: Basis, fit: Fit) -> float:
    """The share of pixels off by more than 3 of 32 levels, in a 128 px square from forehead to chin."""
    exact = basis.locate(fit.shape, texture(fit.picture, basis.reference, fit.shape))
    found = basis.vector(exact.coordinates)
    real, made = (
        cv2.resize(grey(picture)[90:290, 40:240], (128, 128), interpolation=cv2.INTER_AREA).clip(0, 255) // 8
        for picture in (fit.picture, rec(basis.reference, found.texture, found.shape))
    )
    return float(np.mean(np.abs(real - made) > 3))


def fidelity() -> Table:
    measures = itertools.product(("Pixels off", "Point error"), ("training", "unseen"))
    yield "Basis", "Search", *map(", ".join, measures)
    space = generator.space
    cases: list[tuple[str, Basis, Search]] = [
        ("Whole photos", space.photos, "dis"),
        ("Whole photos", space.photos, "blocks"),
        ("Cut-out heads", space.basis, "dis"),
    ]
    for name, basis, search in cases:
        vectoriser, off, errors = Vectoriser(space.photos, search, basis.reference.shape[2]), [], []
        for people in ("development", "test"):
            fits = [(vectoriser.fit(photo), points) for photo, points in frontals(people)]
            off.append(np.mean([pixels_off(basis, fit) for fit, _ in fits]))
            errors.append(np.mean([point_error(*pair) for pair in fits]))
        yield name, search, *(f"{share:.1%}" for share in off + errors)


def point_error(fit: Fit, points: Floats) -> float:
    """How far the features and jaw are found from the data set's marks, in eye distances."""
    offsets = moved(generator.space.state["points"], fit.shape) - transform(fit.matrix, points)
    return float(np.linalg.norm(offsets[marks.FEATURES + marks.JAW], axis=1).mean() / EYE_DISTANCE)
