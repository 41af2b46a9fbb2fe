"""The face generator's figures: `python -m benchmarks.generator [SECTION...]`. It needs the London set."""

import functools
import itertools
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import biover
from benchmarks.data import rows
from biover import Floats, Image, Photo
from biover.evaluation import metrics
from biover.evaluation.cctv import simulate_probe
from biover.generation import METHODS
from biover_plugins.alignment.geometry import transform
from biover_plugins.prototypes import landmarks as marks
from biover_plugins.prototypes.augmenter import ParallelDeformation
from biover_plugins.prototypes.basis import Basis
from biover_plugins.prototypes.canvas import EYE_DISTANCE, grey, to_image
from biover_plugins.prototypes.generator import Prototypes, Sketch
from biover_plugins.prototypes.operators import moved, rec, texture
from biover_plugins.prototypes.vectorising import Fit, Vectoriser

Table = Iterator[tuple[object, ...]]
generator = Prototypes()
system = functools.cache(biover.load)


@functools.cache
def frontals(people: Any) -> list[tuple[Photo, Floats]]:
    """Each neutral frontal photo with the detector's landmarks, and the data set's own 189."""
    paths = [Path(row["path"]) for row in rows("london", people) if "neutral_front" in row["path"]]
    images = map(biover.read_image, paths)
    photos = [Photo(image, system().pipeline.detect(image)[0].landmarks) for image in images]
    return [
        (photo, marks.read_landmarks(path.with_suffix(".tem")))
        for photo, path in zip(photos, paths, strict=True)
    ]


def embed(image: Image) -> Floats | None:
    pipeline = system().pipeline
    if not (found := pipeline.detect(image)):
        return None
    vector = pipeline.extract(pipeline.align(image, found[:1])).vectors[0, :128]  # SFace's embedding alone
    return vector / np.linalg.norm(vector)


def pixels_off(basis: Basis, fit: Fit) -> float:
    """The share of pixels off by more than 3 of 32 levels, in a 128 px square from forehead to chin."""
    found = basis.vector(
        basis.locate(fit.shape, texture(fit.picture, basis.reference, fit.shape)).coordinates
    )
    real, made = (
        cv2.resize(grey(picture)[90:290, 40:240], (128, 128), interpolation=cv2.INTER_AREA).clip(0, 255) // 8
        for picture in (fit.picture, rec(basis.reference, found.texture, found.shape))
    )
    return float(np.mean(np.abs(real - made) > 3))


def fidelity() -> Table:
    yield (
        "Basis",
        "Search",
        "Pixels off, training",
        "Pixels off, unseen",
        "Point error, training",
        "Point error, unseen",
    )
    space = generator.space
    cases: list[tuple[str, Basis, Any]] = [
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


def identities() -> Table:
    yield "Of 500 random faces", "Measured"
    made = np.array([one for one in map(embed, Prototypes(count=500).portraits()) if one is not None])
    real = np.array([embed(photo.image) for photo, _ in frontals("development")])
    yield "Accepted by the detector", f"{len(made) / 500:.1%}"
    yield "Highest cosine with a training person", f"{(made @ real.T).max():.2f}"
    yield (
        "Median cosine between two of them",
        f"{np.median((made @ made.T)[np.triu_indices(len(made), 1)]):.2f}",
    )
    yield (
        "The same, between training people",
        f"{np.median((real @ real.T)[np.triu_indices(len(real), 1)]):.2f}",
    )
    seen = np.array([one for one in map(embed, stored_faces()) if one is not None])
    yield (
        "Highest cosine of a prototype or a component with a training person",
        f"{(seen @ real.T).max():.2f}",
    )


def stored_faces() -> Iterator[Image]:
    """Each prototype, and each texture component at 4 standard deviations either way."""
    space = generator.space
    for name, side in itertools.product(space.traits, (-1, 1)):
        yield generator.render(generator.prototype({name: side})).image
    for basis, reach in itertools.product((space.basis, space.photos), (-4, 4)):
        yield from (to_image(basis.reference + reach * component) for component in basis.textures)


def monotony() -> Table:
    yield "Property", "-1", "-0.5", "0", "0.5", "1", "Midpoint to mean"
    space = generator.space
    for name in space.traits:
        steps = [generator.evolve(Sketch(space.mean), {name: amount}) for amount in np.linspace(-1, 1, 5)]
        middle = generator.blend(steps[0], steps[-1], 0.5).vector.coordinates
        faces = [moved(space.state["points"], step.vector.shape) for step in steps]
        sizes = [
            f"{marks.measure(name, face) / EYE_DISTANCE:.3f}" if name in marks.MEASURES else ""
            for face in faces
        ]
        yield name, *sizes, f"{np.sqrt(np.mean(middle**2)):.2f}"


def steps_to(target: Sketch, start: Sketch, method: str, limit: int = 60) -> int:
    """A simulated witness names the three properties that are furthest off, until all are near enough."""
    space, sketch = generator.space, start
    for count in range(limit):
        gaps = {
            name: space.level(name, target.vector) - space.level(name, sketch.vector) for name in space.traits
        }
        wrong = sorted((name for name in gaps if abs(gaps[name]) >= 0.5), key=lambda name: -abs(gaps[name]))
        if not wrong:
            return count
        sketch = generator.evolve(sketch, {name: np.sign(gaps[name]) for name in wrong[:3]}, method, 0.2)
    return limit


def evolution() -> Table:
    yield "Method", "Targets reached in 60 steps", "Mean steps, with a miss as 60"
    for method in METHODS:
        counts = np.array(
            [steps_to(generator.face(seed), generator.face(100 + seed), method) for seed in range(50)]
        )
        yield method, f"{np.mean(counts < 60):.0%}", f"{counts.mean():.0f}"


AUGMENTERS = {"None": None, "Smile": "yaws: []", "Turns": "smile: false", "Both": ""}
CONFIG = """
preprocess: {{detect: {{use: yunet}}, align: {{use: five_point}}}}
augment: [{}]
extract: {{use: onnx, model: sface}}
score: {{use: cosine}}
"""


def augmented(settings: str | None) -> biover.System:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "system.yaml")
        path.write_text(
            CONFIG.format("" if settings is None else f"{{use: parallel_deformation, {settings}}}")
        )
        return biover.load(path)


def augmenter(people: Any = "test") -> Table:
    """At the threshold that gives an FMR of 1% without it, and then at its own. A lost probe is a reject."""
    yield "Probes", "Views added", "FNMR", "FMR", "FNMR at FMR 1%", "EER"
    systems = {name: augmented(settings) for name, settings in AUGMENTERS.items()}
    templates = {
        name: [one.enrol(photo.image).features for photo, _ in frontals(people)]
        for name, one in systems.items()
    }
    subjects = [row["subject"] for row in rows("london", people) if "neutral_front" in row["path"]]
    for group, (folder, sizes) in {
        "Smiling frontal": ("smiling_front", (24, 24, 36, 36)),
        "Three-quarter": ("3quarter", (24, 36)),
    }.items():
        rng, pipeline = np.random.default_rng(0), systems["None"].pipeline
        chosen = [(row, size) for row in rows("london", people) if folder in row["path"] for size in sizes]
        images = [
            biover.read_image(simulate_probe(biover.read_image(row["path"]), 310, size, rng))
            for row, size in chosen
        ]
        faces = [pipeline.align(image, pipeline.detect(image)[:1]) for image in images]
        probes = [pipeline.extract(face) for face in faces if face]
        mated = np.equal.outer(subjects, [row["subject"] for row, _ in chosen])
        for name, references in templates.items():
            scores = np.full(mated.shape, np.nan)
            scores[:, [bool(face) for face in faces]] = pipeline.compare(references, probes)
            split = scores[~mated], scores[mated]
            if name == "None":
                threshold = metrics.fmr_threshold(split[0], 0.01)
            fmr, fnmr = metrics.error_rates(*split, threshold)
            rates = fnmr, fmr, metrics.fnmr_at_fmr(*split, 0.01), metrics.eer(*split)
            yield group, name, *(f"{rate:.1%}" for rate in rates)


def milliseconds(job: Callable[[int], object]) -> str:
    times = []
    for index in range(31):
        start = time.process_time()
        job(index)
        times.append(time.process_time() - start)
    return f"{1000 * np.median(times):.1f}"


def speed() -> Table:
    yield "Job", "Median ms"
    face, photo = generator.face(0), frontals("test")[0][0]
    sliders = {one.name: 0.4 for one in generator.properties}
    blocks = Vectoriser(generator.space.photos, "blocks")
    deformer = ParallelDeformation()
    aligned = system().portrait(photo.image).face
    jobs: dict[str, Callable[[int], object]] = {
        "One edit, rendered at 256x329": lambda _: generator.render(
            generator.evolve(face, {"age": 1}, "mixed"), 256
        ),
        "All eleven properties at once": lambda _: generator.render(generator.evolve(face, sliders), 256),
        "A new face at 420x540": lambda seed: generator.render(generator.face(seed)),
        "Vectorising a photo": lambda _: generator.vectorise(photo),
        "The same by block search": lambda _: blocks.fit(photo),
        "Editing a 675 px photo, with its vectorising": lambda _: generator.edit(photo, [{"smile": 1}]),
        "The augmenter's three views at 112 px": lambda _: deformer.augment([aligned]),
    }
    for name, job in jobs.items():
        yield name, milliseconds(job)


def main() -> None:
    sections = {
        section.__name__: section for section in (fidelity, identities, monotony, evolution, augmenter, speed)
    }
    for name in sys.argv[1:] or sections:
        header, *body = sections[name]()
        for row in (header, ["---"] * len(header), *body):
            print("|", " | ".join(map(str, row)), "|")
        print()


if __name__ == "__main__":
    main()
