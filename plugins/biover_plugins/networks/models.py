"""The networks as models that `biover train` fits. PyTorch is imported only when it does."""

from pathlib import Path
from typing import Annotated

import joblib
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

    def prepared(self, training: Training) -> tuple[list[Label], int, Path | None]:
        """The labels, the length of the run, and the checkpoint for these photos and this teacher."""
        biover.require_extra("networks")
        if not self.work:
            return label_photos(self.teacher, training.samples, None), self.images, None
        private = self.work / joblib.hash(
            [biover.load(self.teacher).fingerprint, [one.path for one in training.samples]]
        )
        private.mkdir(mode=0o700, parents=True, exist_ok=True)  # the labels hold faces
        labels = label_photos(self.teacher, training.samples, private)
        return labels, self.images, private / f"{type(self).__name__}.checkpoint"


class SFaceAdaptation(_Network):
    """The difference from SFace that `onnx_map` runs on small probes. The teacher must use `onnx_map`."""

    def fit(self, training: Training) -> None:
        prepared = self.prepared(training)
        from biover_plugins.networks.adaptation import train_adaptation

        teacher = biover.load(self.teacher)
        self.restore(train_adaptation(teacher, *prepared))


class EmbedderNetwork(_Network):
    """The network of `small_embedder`, which learns to give the features of a teacher with `onnx_map`."""

    def fit(self, training: Training) -> None:
        prepared = self.prepared(training)
        from biover_plugins.networks.embedder import train_embedder

        self.restore(train_embedder(biover.load(self.teacher), *prepared))


class DetectorNetwork(_Network):
    """The networks of `small_detector`, which learn to find the faces and landmarks that the teacher does."""

    def fit(self, training: Training) -> None:
        prepared = self.prepared(training)
        from biover_plugins.networks.detector import train_detector

        self.restore(train_detector(*prepared))
