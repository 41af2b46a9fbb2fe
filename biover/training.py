"""Fitting a config's components to a list of images, one stage after another."""

import functools
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from biover import archive
from biover.config import Spec, validate
from biover.errors import AcquisitionError, ConfigError, InputError
from biover.faces import Detection, Face, Features, Floats, Image
from biover.files import read_bytes, write_atomically
from biover.lists import Sample, read_samples
from biover.loading import SHIPPED, assemble, locate, read_config, shipped
from biover.media import read_image
from biover.parts import Part, build
from biover.pipeline import Pipeline
from biover.progress_bars import progress
from biover.provenance import Provenance
from biover.stages import State, Stateful, Trainable
from biover.system import System

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Example:
    """A row of the training list, and its aligned face."""

    sample: Sample
    face: Face


class Training:
    """What a component's `fit` learns from: the list, and the stages that come before it."""

    def __init__(self, samples: Sequence[Sample], pipeline: Pipeline | None = None, seed: int = 0) -> None:
        self.samples = samples
        self.rng = np.random.default_rng(seed)
        self._pipeline = pipeline

    @property
    def pipeline(self) -> Pipeline:
        if self._pipeline is None:
            raise ConfigError("a model that is trained on its own has no other stages to call")
        return self._pipeline

    def image(self, sample: Sample) -> Image:
        return read_image(sample.path)

    def preprocess(self, image: Image, landmarks: Floats | None = None) -> Face:
        """Align the largest face of a picture, or the one at `landmarks`."""
        detections = self.pipeline.detect(image) if landmarks is None else [Detection.at(landmarks)]
        if not detections:
            raise AcquisitionError("no face was found")
        return self.pipeline.align(image, detections[:1])[0]

    @functools.cached_property
    def examples(self) -> list[Example]:
        """Every row in which a face was found."""
        examples = []
        for sample in progress(self.samples, "Aligning faces"):
            try:
                examples.append(Example(sample, self.preprocess(self.image(sample), sample.landmarks)))
            except AcquisitionError:
                log.debug("no face was found in %s", sample.path)
        if not examples:
            raise InputError("no face was found in any training image; give eye positions in the list")
        if missed := len(self.samples) - len(examples):
            log.warning(
                "%d of %d training images have no face that could be found", missed, len(self.samples)
            )
        return examples

    @functools.cached_property
    def features(self) -> Features:
        """A row for each of `examples`."""
        return self.pipeline.extract([example.face for example in self.examples])

    def enrol(self, face: Face) -> Features:
        """The features that enrolment would keep of a face: its own, then those of its synthesised views."""
        return self.pipeline.extract(self.pipeline.augment(face))


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """One component that was trained on its own, for other components to read."""

    part: Part

    def save(self, path: str | PathLike[str]) -> None:
        write_atomically(
            Path(path), archive.pack("trained model", {"spec": self.part.spec}, self.part.state())
        )


def read_model(path: Path) -> State:
    """The state in a file that `train` made from a config of one model."""
    return archive.unpack("trained model", read_bytes(path, archive.MAX_ARCHIVE_BYTES), str(path))[1]


def train(config: str | PathLike[str], data: str | PathLike[str], *, seed: int = 0) -> System | TrainedModel:
    """Fit a config to a list of images. A config that starts with `use` is one model; any other, a system."""
    path = SHIPPED / f"{config}.yaml" if config in shipped() else locate(config)
    content = read_config(path)
    if not isinstance(content, dict) or "use" not in content:
        return _train_system(assemble(content, path), read_samples(data), seed)
    part = build(validate(Spec, content, str(path)), "model")
    part.call("fit", Training(read_samples(data), seed=seed))
    part.require(not part.untrained, "its state once it is fitted")
    return TrainedModel(part)


def _train_system(start: System, samples: Sequence[Sample], seed: int) -> System:
    pipeline, provenance = start.pipeline, Provenance.of(samples)
    training = Training(samples, pipeline, seed)
    for part in pipeline.parts[:-1]:
        inherited = part.state() and archive.digest(None, part.state())
        if isinstance(part.instance, Trainable):
            part.call("fit", training)
            part.require(not part.untrained, "its state once it is fitted")
        if inherited and inherited == archive.digest(None, part.state()):
            provenance |= start.provenance
    if isinstance(pipeline.decider.instance, Stateful):
        # A calibration describes the scores of the state that was just replaced.
        pipeline.decider.call("restore", {})
    return System(start.name, pipeline, start.target_fmr, provenance)
