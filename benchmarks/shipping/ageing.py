"""Average the change with age over FairFace's development people: `python -m benchmarks.shipping.ageing`."""

import itertools
from collections import Counter
from collections.abc import Mapping

import numpy as np

import biover
from benchmarks.data import Row, rows
from benchmarks.fairness.pairs import photo
from biover import Floats, Photo, State, System, progress
from biover.storage import archive
from biover.storage.files import write_atomically
from biover_plugins.prototypes.canvas import GRID, blur, grey, inner_face, oval, resize
from biover_plugins.prototypes.components import combine, pack
from biover_plugins.prototypes.controls.ageing import BAND_AGES, SHIPPED
from biover_plugins.prototypes.controls.regions import Regions, height, ramp
from biover_plugins.prototypes.correspondence import shape
from biover_plugins.prototypes.cutout import average, mix, spread
from biover_plugins.prototypes.operators import compose, mirror, rec_inverse
from biover_plugins.prototypes.space import Arrays, FaceSpace, open_space

BANDS = {"younger": ("10-19",), "own": ("20-29",), "older": ("60-69", "more than 70")}
GENDERS = ("female", "male")
MAX_PHOTOS = 800  # of a gender in a band, before any is turned down

#: A grey picture in the reference's shape, and its own shape.
Face = tuple[Floats, Floats]


def main() -> None:
    system, space, means = biover.load("default"), open_space(None), {}
    people = rows("fairface", "development")
    for gender, band in itertools.product(GENDERS, BANDS):
        chosen = [row for row in people if row["gender"] == gender and row["age"] in BANDS[band]]
        found = [(row, vectorised(row, system, space)) for row in progress(chosen[:MAX_PHOTOS], band)]
        faces = [face for _, face in found if face]
        means[gender, band] = mean_face(faces, balanced([row for row, face in found if face]))
        print(f"{gender}, {band}: {len(faces)} people")
    write_atomically(SHIPPED, archive.pack("trained model", {}, changes(means, Regions(space.cutout))))


def vectorised(row: Row, system: System, space: FaceSpace) -> Face | None:
    """The face at one exposure, if it is frontal, sharp and not grinning."""
    image = photo(row)
    found = system.pipeline.detect(image)
    if not found or not is_plain(found[0].landmarks):
        return None
    fit = space.vectoriser.fit(Photo(image, found[0].landmarks))
    picture = grey(rec_inverse(fit.picture, fit.shape))
    picture /= average(picture, inner_face())
    sharpness = average(np.abs(picture - blur(picture, 2)), inner_face())
    return (140 * picture, fit.shape) if sharpness > 0.02 else None


def is_plain(landmarks: Floats) -> bool:
    eyes, mouth = landmarks[1] - landmarks[0], landmarks[4] - landmarks[3]
    distance = np.linalg.norm(eyes)
    turn = (landmarks[2] - landmarks[[0, 1, 3, 4]].mean(axis=0)) @ eyes / distance**2
    return bool(distance >= 38 and abs(turn) < 0.14 and np.linalg.norm(mouth) < 0.89 * distance)


def balanced(people: list[Row]) -> Floats:
    """Weights that give each ethnic group the same share in every band, so that age alone differs."""
    counts = Counter(row["ethnicity"] for row in people)
    return np.array([1 / counts[row["ethnicity"]] for row in people]) / len(counts)


def mean_face(faces: list[Face], weights: Floats) -> Face:
    """Each round matches every face against the last round's mean, which brings the folds into line."""
    pictures, shapes = map(np.array, zip(*faces, strict=True))
    mean = symmetric(combine(weights, pictures))
    for _ in range(2):
        flows = np.array([blur(shape(picture, mean, "dis"), 1) for picture in pictures])
        flows -= combine(weights, flows)
        mean = symmetric(combine(weights, np.array(list(map(rec_inverse, pictures, flows)))))
    return mean, combine(weights, shapes)


def symmetric(picture: Floats) -> Floats:
    return (picture + picture[:, ::-1]) / 2


def change(start: Face, end: Face, regions: Regions) -> Face:
    """The logarithm of the gain from one mean face to another, and the change of shape."""
    # The upper forehead is outside FairFace's crops, and the chin is at their edge.
    seen = regions.face * ramp(height(), 112, 132)
    flow = blur(shape(end[0], start[0], "dis"), 2) * resize(seen, GRID)
    gain = np.log(rec_inverse(end[0], flow) / start[0])
    # The young smile more, and the rim of the face holds hair and backdrop.
    skin = seen * ramp(blur(regions.face, 6), 0.7, 1) * ramp(oval(1.0, 0.85, 1.33), 0.7, 1.7)
    gain -= spread(gain, skin, 20)  # light and skin tone differ between the bands
    gain += 0.5 * (gain - blur(gain, 3))  # what small photos and averaging took away
    gain = np.where(gain > 0, 0.06 * np.tanh(gain / 0.06), gain)  # highlights would glare on light skin
    gain *= skin * (1 - 0.7 * regions.eyes) * (1 - 0.6 * regions.brows)
    moved = (compose(flow, end[1]) - start[1]) * np.clip(2 - oval(1.7, -0.6, 1.45, GRID), 0, 1)
    return symmetric(gain), (moved + mirror(moved)) / 2


def changes(means: Mapping[tuple[str, str], Face], regions: Regions) -> State:
    """Men's whiskers grow and go grey, so only women show how the skin round the mouth ages."""
    mens_share = 0.5 * (1 - ramp(height(), 190, 208))
    state: Arrays = {}
    for band in BAND_AGES:
        women, men = (change(means[gender, "own"], means[gender, band], regions) for gender in GENDERS)
        state |= pack(f"{band}/gain", mix(women[0], men[0], mens_share).repeat(3, axis=2))
        state[f"{band}/shape"] = ((women[1] + men[1]) / 2).astype(np.float16)
    return state


if __name__ == "__main__":
    main()
