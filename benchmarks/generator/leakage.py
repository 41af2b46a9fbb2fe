"""What else changes when one slider goes from end to end: along its prototypes, and as a control."""

import functools
import itertools

import numpy as np

from benchmarks.data import Row, rows
from benchmarks.fairness.pairs import photo
from benchmarks.generator.identities import embed
from benchmarks.generator.shared import Table, generator
from biover import Floats
from biover_plugins.prototypes import landmarks as marks
from biover_plugins.prototypes.canvas import EYE_DISTANCE, WIDTH
from biover_plugins.prototypes.controls.proportions import REACH, sizes
from biover_plugins.prototypes.generator import Sketch
from biover_plugins.prototypes.operators import moved

SEEDS = range(100, 116)
YEARS = {"10-19": 15, "20-29": 25, "30-39": 35, "40-49": 45, "50-59": 55, "60-69": 65, "more than 70": 75}
#: Where colours are read, on the reference.
CHEEKS = np.array([(x, y) for x in (92, 98, 104, 175, 181, 187) for y in (184, 190, 196)], float)
CROWN = np.array([(x, y) for x in range(110, 171, 4) for y in (54, 58, 62)], float)
UNITS = {
    **dict.fromkeys(REACH, "{:.1f}%"),
    "skin_tone": "{:.1f}",
    "hair_colour": "{:.1f}",
    "hairline": "{:.1f}%",
    "gender": "{:.2f}",
    "age": "{:.1f}",
}
OTHERS = [name for name in UNITS if name not in REACH]


def leakage() -> Table:
    yield (
        "Slider",
        "Moved by",
        "Itself",
        "Worst other proportion",
        "Skin",
        "Hair",
        "Hairline",
        "Gender",
        "Age",
    )
    faces = [generator.face(seed) for seed in SEEDS]
    for control in generator.controls:
        name, (low, *_, high) = control.name, control.levels.values()
        if name in generator.space.traits:
            ends = [[generator.evolve(face, {name: side}) for face in faces] for side in (-1, 1)]
            yield name, "Prototypes", *_cells(name, *ends)
        if name not in ("smile", "pose"):
            ends = [[generator.adjust(face, {name: end}) for face in faces] for end in (low, high)]
            yield name, "Control", *_cells(name, *ends)


def ages() -> Table:
    """The probes on people whom they did not learn from, and on each age that can be asked for."""
    yield "Faces", "Estimated age", "Gender right"
    for band in YEARS:
        people, vectors = _embedded([row for row in rows("fairface", "test") if row["age"] == band][:40])
        gender, age = (vectors @ _probes()).T
        right = np.mean((gender > 0) == [row["gender"] == "male" for row in people])
        yield f"FairFace's test people, {band}", f"{age.mean():.0f}", f"{right:.0%}"
    faces = [generator.face(seed) for seed in SEEDS]
    made = {
        f"`--set age={word}`": [generator.face(seed, {"age": word}) for seed in SEEDS]
        for word in ("younger", "older")
    }
    for years in (18, 27, 50, 75):
        made[f"`--adjust age={years}`"] = [generator.adjust(face, {"age": years}) for face in faces]
    for name, sketches in made.items():
        yield name, f"{np.mean([_measures(sketch)['age'] for sketch in sketches]):.0f}", ""


def _cells(name: str, lows: list[Sketch], highs: list[Sketch]) -> list[str]:
    """Each measure's absolute change, averaged over the faces."""
    pairs = [(_measures(low), _measures(high)) for low, high in zip(lows, highs, strict=True)]
    changes = {key: np.mean([abs(high[key] - low[key]) for low, high in pairs]) for key in UNITS}
    worst = max(REACH.keys() - {name}, key=lambda key: changes[key])
    cells = {key: UNITS[key].format(change) for key, change in changes.items()}
    return [cells.pop(name, ""), cells[worst], *(cells.get(key, "") for key in OTHERS)]


def _measures(sketch: Sketch) -> dict[str, float]:
    image, shape = generator.render(sketch, WIDTH).image, generator.vector(sketch).shape
    mean = generator.space.cutout.points
    points = moved(mean, shape)

    def brightness(places: Floats) -> float:
        x, y = moved(places, shape).round().astype(int).T
        return float(image[y, x].mean())

    gender, age = np.append(embed([image])[0], 1) @ _probes()
    return dict(zip(REACH, 100 * sizes(points) / sizes(mean), strict=True)) | {
        "skin_tone": brightness(CHEEKS),
        "hair_colour": brightness(CROWN),
        "hairline": 100 * points[marks.HAIRLINE[4:9], 1].mean() / EYE_DISTANCE,
        "gender": gender,
        "age": age,
    }


@functools.cache
def _probes() -> Floats:
    """Ridge regressions from SFace's embedding to gender and to years. They measure, and are never saved."""
    development, chosen = rows("fairface", "development"), []
    for band, gender in itertools.product(YEARS, ("female", "male")):
        # From the end, since the age control is averaged from the start.
        chosen += [row for row in development if (row["age"], row["gender"]) == (band, gender)][-100:]
    people, inputs = _embedded(chosen)
    targets = [(1 if row["gender"] == "male" else -1, YEARS[row["age"]]) for row in people]
    ridge = np.diag([0.5] * (inputs.shape[1] - 1) + [0])
    return np.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ targets)


def _embedded(people: list[Row]) -> tuple[list[Row], Floats]:
    """Those in whose photo a face is found, and their embeddings with a constant added."""
    found = [(row, vector) for row in people for vector in embed([photo(row)])]
    return [row for row, _ in found], np.array([np.append(vector, 1) for _, vector in found])
