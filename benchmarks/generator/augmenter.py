"""What `parallel_deformation` does to the error rates on simulated CCTV."""

import itertools
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

import biover
from benchmarks.data import rows
from benchmarks.generator.shared import Table, frontals
from benchmarks.trials import LONDON_FACE_HEIGHT
from biover import Image
from biover.evaluation import metrics
from biover.simulation.cctv import simulate_probe

PROBES = {"Smiling frontal": ("smiling_front", (24, 24, 36, 36)), "Three-quarter": ("3quarter", (24, 36))}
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


def augmenter() -> Table:
    """At the threshold that gives an FMR of 1% without it, and then at its own. A lost probe is a reject."""
    yield "Probes", "Views added", "FNMR", "FMR", "FNMR at FMR 1%", "EER"
    systems = {name: augmented(settings) for name, settings in AUGMENTERS.items()}
    pipeline = systems["None"].pipeline
    templates = {
        name: [one.enrol(photo.image).features for photo, _ in frontals("test")]
        for name, one in systems.items()
    }
    subjects = [row["subject"] for row in rows("london", "test") if "neutral_front" in row["path"]]
    for group, (folder, sizes) in PROBES.items():
        shown, images = zip(*simulated(folder, sizes), strict=True)
        faces = [pipeline.align(image, pipeline.detect(image)[:1]) for image in images]
        probes = [pipeline.extract(face) for face in faces if face]
        mated = np.equal.outer(subjects, shown)
        for name, references in templates.items():
            scores = np.full(mated.shape, np.nan)
            scores[:, [bool(face) for face in faces]] = pipeline.compare(references, probes)
            split = scores[~mated], scores[mated]
            if name == "None":
                threshold = metrics.fmr_threshold(split[0], 0.01)
            fmr, fnmr = metrics.error_rates(*split, threshold)
            rates = fnmr, fmr, metrics.fnmr_at_fmr(*split, 0.01), metrics.eer(*split)
            yield group, name, *(f"{rate:.1%}" for rate in rates)


def simulated(folder: str, sizes: Sequence[int]) -> Iterator[tuple[str, Image]]:
    """Each test photo of the folder at each size, with its subject."""
    rng = np.random.default_rng(0)
    photos = (row for row in rows("london", "test") if folder in row["path"])
    for row, size in itertools.product(photos, sizes):
        probe = simulate_probe(biover.read_image(row["path"]), LONDON_FACE_HEIGHT, size, rng)
        yield row["subject"], biover.read_image(probe)
