"""The rows of a training list: where each one's face is, and what it shows."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from biover import Floats, InputError, Photo, Sample, load, progress, read_image

log = logging.getLogger("biover.prototypes")

MAX_FACES = 1000  # training holds about 10 MB for each


@dataclass(frozen=True, eq=False)
class TrainingPhoto:
    """A row of the list, and its five landmarks."""

    sample: Sample
    landmarks: Floats

    def read(self) -> Photo:
        return Photo(read_image(self.sample.path), self.landmarks)

    @property
    def marks(self) -> Path:
        """Where the photo's 189 points are, if it has them."""
        return self.sample.path.with_suffix(".tem")


def find_faces(samples: Sequence[Sample], system: str) -> list[TrainingPhoto]:
    """The rows that have landmarks, or in which the system's detector finds a face."""
    if len(samples) > MAX_FACES:
        raise InputError(f"a face space learns from at most {MAX_FACES} photos of a kind; shorten the list")
    pipeline, photos = load(system).pipeline, []
    for sample in progress(samples, "Finding faces"):
        if sample.landmarks is not None:
            photos.append(TrainingPhoto(sample, sample.landmarks))
        elif found := pipeline.detect(read_image(sample.path)):
            photos.append(TrainingPhoto(sample, found[0].landmarks))
        else:
            log.warning("no face was found in %s, so it is left out", sample.path)
    return photos


def yaw(sample: Sample) -> float:
    return sample.number("yaw") or 0.0


def kind(sample: Sample) -> str:
    """What a row can teach. A warp can't reach a profile, so those are of no use."""
    expression, angle = sample.labels.get("expression", "").strip().lower() or "neutral", abs(yaw(sample))
    if angle < 10:
        return expression
    return "turned" if expression == "neutral" and 20 <= angle <= 50 else "other"
