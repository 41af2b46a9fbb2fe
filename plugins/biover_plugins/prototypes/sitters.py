"""The training photos, and their separation into shapes and textures (section 3.2)."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from biover import Floats, InputError, Photo, Sample, load, progress, read_image
from biover_plugins.alignment.geometry import complete, transform
from biover_plugins.prototypes import landmarks as marks
from biover_plugins.prototypes.basis import Basis
from biover_plugins.prototypes.canvas import HEIGHT, WIDTH, grey, normalise
from biover_plugins.prototypes.correspondence import Search
from biover_plugins.prototypes.cutout import Cutout, hair_outline
from biover_plugins.prototypes.operators import interpolator, rec_inverse
from biover_plugins.prototypes.properties import MIN_PEOPLE
from biover_plugins.prototypes.vectorising import Fit, Vectoriser

log = logging.getLogger("biover.prototypes")

MAX_FACES = 1000  # training holds about 10 MB for each
_BORDER = np.array(
    [(x, y) for x in (-40, (WIDTH - 1) / 2, WIDTH + 39) for y in (-50, HEIGHT + 40)]
    + [(-40, 180), (WIDTH + 39, 180)]
)


@dataclass(frozen=True, eq=False)
class Sitting:
    """A row of the list, and its five landmarks."""

    sample: Sample
    landmarks: Floats

    @property
    def photo(self) -> Photo:
        return Photo(read_image(self.sample.path), self.landmarks)

    @property
    def marked(self) -> bool:
        return self.sample.path.with_suffix(".tem").is_file()


def find_faces(samples: Sequence[Sample], system: str) -> list[Sitting]:
    """The rows that have landmarks, or in which the system's detector finds a face."""
    if len(samples) > MAX_FACES:
        raise InputError(f"a face space learns from at most {MAX_FACES} photos of a kind; shorten the list")
    pipeline, sittings = load(system).pipeline, []
    for sample in progress(samples, "Finding faces"):
        if sample.landmarks is not None:
            sittings.append(Sitting(sample, sample.landmarks))
        elif found := pipeline.detect(read_image(sample.path)):
            sittings.append(Sitting(sample, found[0].landmarks))
        else:
            log.warning("no face was found in %s, so it is left out", sample.path)
    return sittings


def yaw(sample: Sample) -> float:
    return sample.number("yaw") or 0.0


def kind(sample: Sample) -> str:
    """What a row can teach. A warp can't reach a profile, so those are of no use."""
    expression, angle = sample.labels.get("expression", "").strip().lower() or "neutral", abs(yaw(sample))
    if angle < 10:
        return expression
    return "turned" if expression == "neutral" and 20 <= angle <= 50 else "other"


def shapes_and_pictures(fits: Sequence[Fit]) -> tuple[Floats, Floats]:
    return np.array([fit.shape for fit in fits]), np.array(
        [rec_inverse(fit.picture, fit.shape) for fit in fits]
    )


def bootstrap(sittings: Sequence[Sitting], channels: int) -> tuple[list[Fit], Cutout]:
    """The first method: shapes interpolated from marked points."""
    if len(sittings) < MIN_PEOPLE:
        raise InputError(
            f"from_scratch needs {MIN_PEOPLE} neutral frontal photos with a .tem file beside each"
        )
    faces = [marks.read_landmarks(one.sample.path.with_suffix(".tem")) for one in sittings]
    layout = marks.mean_layout(faces)
    matrices = [marks.pose(points, layout) for points in faces]
    pictures = [
        normalise(one.photo.image, matrix, channels) for one, matrix in zip(sittings, matrices, strict=True)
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
    sittings: Sequence[Sitting], channels: int, count: int, search: Search
) -> tuple[Basis, list[Fit], Cutout]:
    """Bootstrap from the marked photos, which come first, and add the rest by the six-step iteration."""
    marked = [one for one in sittings if one.marked]
    known, cutout = bootstrap(marked, channels)
    anchors = np.median(
        [transform(fit.matrix, complete(one.landmarks)) for fit, one in zip(known, marked, strict=True)],
        axis=0,
    )
    anchors = (anchors + marks.mirror_five(anchors, WIDTH)) / 2

    def factorise(fits: list[Fit]) -> Basis:
        return Basis.of(
            *shapes_and_pictures([replace(fit, picture=grey(fit.picture)) for fit in fits]), anchors, count
        )

    fits, basis = known, factorise(known)
    for _ in range(2 if (others := sittings[len(marked) :]) else 0):
        vectoriser = Vectoriser(basis, search, channels)
        fits = known + [vectoriser.fit(one.photo) for one in progress(others, "Matching faces")]
        basis = factorise(fits)
    return basis, fits, cutout
