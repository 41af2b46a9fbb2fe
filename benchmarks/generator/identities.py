"""Closedness, and whether a generated face resembles anyone in the training set."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from benchmarks.generator.shared import Table, frontals, generator, system
from biover import Floats, Image
from biover_plugins.prototypes.canvas import to_image
from biover_plugins.prototypes.generator import Prototypes


def identities() -> Table:
    made, stored = embed(Prototypes(count=500).portraits()), embed(stored_faces())
    real = embed(photo.image for photo, _ in frontals("development"))
    cosines = {
        "Highest cosine with a training person": (made @ real.T).max(),
        "Median cosine between two of them": median_cosine(made),
        "The same, between training people": median_cosine(real),
        "Highest cosine of a prototype or a component with a training person": (stored @ real.T).max(),
    }
    yield "Of 500 random faces", "Measured"
    yield "Accepted by the detector", f"{len(made) / 500:.1%}"
    yield from ((name, f"{cosine:.2f}") for name, cosine in cosines.items())


def embed(images: Iterable[Image]) -> Floats:
    """SFace's embedding alone, of each image in which a face is found."""
    pipeline = system().pipeline
    faces = (pipeline.align(image, pipeline.detect(image)[:1]) for image in images)
    vectors = np.array([pipeline.extract(face).vectors[0, :128] for face in faces if face])
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def median_cosine(vectors: Floats) -> float:
    return float(np.median((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]))


def stored_faces() -> Iterator[Image]:
    """Each prototype, and each texture component at 4 standard deviations either way."""
    space = generator.space
    for name, side in itertools.product(space.traits, (-1, 1)):
        yield generator.render(generator.prototype({name: side})).image
    for basis, reach in itertools.product((space.basis, space.photos), (-4, 4)):
        yield from (to_image(basis.reference + reach * component) for component in basis.textures)
