"""What components are checked on when their author brings no data."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from biover.components.instance import build
from biover.components.spec import Spec
from biover.training import ListTraining
from biover.types.calibration import Cohort, CohortFace, ScoreBlock
from biover.types.faces import Condition, Floats, Image
from biover.types.samples import Sample

PEOPLE = 4


@functools.cache
def _portraits() -> Sequence[Image]:
    return build(Spec.model_validate({"use": "prototypes", "count": PEOPLE}), "source").call("portraits")


def generated_samples(folder: Path) -> list[Sample]:
    """Two pictures each of a few people who do not exist: a portrait, and the same at half the size."""
    samples = []
    for person, portrait in enumerate(_portraits()):
        for shrink in (1, 2):
            samples.append(Sample(folder / f"{person}-{shrink}.jpg", str(person), {}))
            PIL.Image.fromarray(portrait).reduce(shrink).save(samples[-1].path, quality=95)
    return samples


def simulated_trials(rng: np.random.Generator) -> tuple[Floats, NDArray[np.bool_], list[Condition]]:
    """The arguments of `Decider.calibrate`, for 100 people with 3 probes each."""
    mated = np.tile(np.eye(100, dtype=bool), 3)
    scores = rng.normal(0.6 * mated, 0.1)
    measures = rng.uniform((-90, -30, 20, 0.1), (90, 30, 200, 1), (mated.shape[1], 4))
    return scores, mated, [Condition(*row) for row in measures.tolist()]


def simulated_cohort(training: ListTraining) -> Cohort:
    """The argument of `Normaliser.learn`: 200 people whose features are those of the examples, with noise."""
    real = training.features
    rows = real.take(np.arange(200) % len(real))
    noise = training.rng.normal(0, real.vectors.std(), rows.vectors.shape)
    rows = replace(rows, vectors=(rows.vectors + noise).astype(np.float32))
    people = [rows.take([index]) for index in range(len(rows))]
    faces = [CohortFace(features, str(index), "", 0, "clean") for index, features in enumerate(people[40:])]
    scores = training.pipeline.compare(people[:20], people[20:40])
    mated = np.zeros(scores.shape, bool)
    return Cohort(faces, training.layout, [ScoreBlock(people[:20], people[20:40], scores, mated, ~mated)])
