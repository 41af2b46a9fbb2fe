"""Fitting a config's components to a list of images, one stage after another."""

import functools
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from biover.components.instance import ComponentInstance, build
from biover.components.spec import Spec, validate
from biover.errors import AcquisitionError, ConfigError, InputError
from biover.extras import require_extra
from biover.loading.system_file import SHIPPED
from biover.loading.systems import assemble, locate, read_config, shipped
from biover.media import read_image
from biover.media.lists import read_samples
from biover.storage import archive
from biover.storage.archive import State
from biover.storage.files import read_bytes, write_atomically
from biover.toolkit.progress_bars import progress
from biover.types.faces import Detection, Face, Features, Floats, Image
from biover.types.samples import Example, Sample
from biover.verification.pipeline import Pipeline
from biover.verification.provenance import Provenance
from biover.verification.system import System

log = logging.getLogger(__name__)


class ListTraining:
    """The `Training` of a list of images."""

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
        detections = self.pipeline.detect(image) if landmarks is None else [Detection.at(landmarks)]
        if not detections:
            raise AcquisitionError("no face was found")
        return self.pipeline.align(image, detections[:1])[0]

    @functools.cached_property
    def examples(self) -> list[Example]:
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
        return self.pipeline.extract([example.face for example in self.examples])

    @property
    def layout(self) -> Mapping[str, slice]:
        return self.pipeline.layout(self.extract([self.examples[0].face]).vectors.shape[1])

    def augment(self, face: Face) -> list[Face]:
        return self.pipeline.augment(face)

    def extract(self, faces: Sequence[Face]) -> Features:
        return self.pipeline.extract(faces)

    def enrol(self, face: Face) -> Features:
        return self.pipeline.enrol(face)


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """One component that was trained on its own, for other components to read."""

    component: ComponentInstance

    def save(self, path: str | PathLike[str]) -> None:
        write_atomically(
            Path(path), archive.pack("trained model", {"spec": self.component.spec}, self.component.state())
        )


def read_model(path: Path, use: str | None = None) -> State:
    """The state in a file that `train` made from a config of one model. `use` is the kind that it must be."""
    header, state = archive.unpack("trained model", read_bytes(path, archive.MAX_ARCHIVE_BYTES), str(path))
    if use and header["spec"]["use"] != use:
        raise ConfigError(f"{path} is another kind of model; train one with `use: {use}`")
    return state


def train(config: str | PathLike[str], data: str | PathLike[str], *, seed: int = 0) -> System | TrainedModel:
    """Fit a config to a list of images. A config that starts with `use` is one model; any other, a system."""
    require_extra("train")
    path = SHIPPED / f"{config}.yaml" if config in shipped() else locate(config)
    content = read_config(path)
    if not isinstance(content, dict) or "use" not in content:
        return _train_system(assemble(content, path), read_samples(data), seed)
    component = build(validate(Spec, content, str(path)), "model")
    component.fit(ListTraining(read_samples(data), seed=seed))
    return TrainedModel(component)


def _train_system(start: System, samples: Sequence[Sample], seed: int) -> System:
    pipeline, provenance = start.pipeline, Provenance.of(samples)
    training = ListTraining(samples, pipeline, seed)
    # A calibration describes the scores of the state that is about to be replaced.
    pipeline.normaliser.restore({})
    pipeline.decider.restore({})
    for component in pipeline.components:
        inherited = component.state() and archive.digest(None, component.state())
        if not component.is_calibration:
            component.fit(training)
        if inherited and inherited == archive.digest(None, component.state()):
            provenance |= start.provenance
    return System(start.name, pipeline, start.target_fmr, provenance, start.claimant)
