"""What the sections share: the generator, the default system, and London's frontal photos."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import biover
from benchmarks.data import rows
from biover import Floats, Photo
from biover_plugins.prototypes import landmarks as marks
from biover_plugins.prototypes.generator import Prototypes

Table = Iterator[tuple[object, ...]]
generator = Prototypes()
system = functools.cache(biover.load)


@functools.cache
def frontals(people: Literal["development", "test"]) -> list[tuple[Photo, Floats]]:
    """Each neutral frontal photo with the detector's landmarks, and the data set's own 189."""
    paths = [Path(row["path"]) for row in rows("london", people) if "neutral_front" in row["path"]]
    images = map(biover.read_image, paths)
    photos = [Photo(image, system().pipeline.detect(image)[0].landmarks) for image in images]
    return [
        (photo, marks.read_landmarks(path.with_suffix(".tem")))
        for photo, path in zip(photos, paths, strict=True)
    ]
