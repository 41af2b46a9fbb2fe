"""The networks as models that `biover train` fits. PyTorch is imported only when it does."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

import biover
from biover import Training
from biover.toolkit import ArrayState
from biover_plugins.networks.labels import Label, label_photos

Images = Annotated[int, Field(ge=1, description="How many pictures it is shown in all.")]
Teacher = Annotated[str, Field(description="The system that labels the photos.")]
Work = Annotated[
    str | None, Field(description="A folder for the labels and checkpoints. A stopped run goes on from them.")
]


class _Network(ArrayState):
    def __init__(self, images: Images, teacher: Teacher = "default", work: Work = None) -> None:
        self.images, self.teacher, self.work = images, teacher, Path(work) if work else None

    def labels(self, training: Training) -> list[Label]:
        return label_photos(self.teacher, training.samples, self.work)

    @property
    def checkpoint(self) -> Path | None:
        return self.work / f"{type(self).__name__}.checkpoint" if self.work else None


class SFaceAdaptation(_Network):
    """The difference from SFace that `onnx_map` runs on small probes. The teacher must use `onnx_map`."""

    def fit(self, training: Training) -> None:
        biover.require_extra("networks")
        from biover_plugins.networks.adaptation import train_adaptation

        teacher = biover.load(self.teacher)
        self.restore(train_adaptation(teacher, self.labels(training), self.images, self.checkpoint))


class EmbedderNetwork(_Network):
    """The network of `small_embedder`, which learns to give the features of a teacher with `onnx_map`."""

    def fit(self, training: Training) -> None:
        biover.require_extra("networks")
        from biover_plugins.networks.embedder import train_embedder

        self.restore(train_embedder(self.labels(training), self.images, self.checkpoint))


class DetectorNetwork(_Network):
    """The networks of `small_detector`, which learn to find the faces and landmarks that the teacher does."""

    def fit(self, training: Training) -> None:
        biover.require_extra("networks")
        from biover_plugins.networks.detector import train_detector

        self.restore(train_detector(self.labels(training), self.images, self.checkpoint))
