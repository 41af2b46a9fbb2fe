"""The paper's verification experiment, on faces that are aligned once and then split in several ways."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import yaml

from biover import Detection, Example, Floats, Sample, read_image
from biover.evaluation.metrics import eer
from biover.loading.config import assemble_pipeline
from biover.loading.system_file import SHIPPED
from biover.training import ListTraining
from biover.verification.pipeline import Pipeline
from biover_plugins.alignment.aligners import Eyes


def paper(**changes: Any) -> Pipeline:
    """The untrained stages of `wong2009`, with 32 training people as its impostor model."""
    config = (
        yaml.safe_load((SHIPPED / "wong2009.yaml").read_text()) | {"score": {"use": "gmm_join"}} | changes
    )
    return assemble_pipeline(config, "wong2009")[0]


def turning(yaws: Sequence[int], **options: Any) -> list[dict[str, Any]]:
    return [{"use": "pose_regression", "yaws": yaws, **options}]


def aligned(samples: Iterable[Sample], aligner: Any = None) -> list[Example]:
    """Each sample that has landmarks, by default in the paper's alignment."""
    aligner = aligner or Eyes()
    return [
        Example(one, aligner.align(read_image(one.path), [Detection.at(one.landmarks)])[0])
        for one in samples
        if one.landmarks is not None
    ]


def yaw(example: Example) -> int:
    return int(example.sample.labels["yaw"])


def fit(pipeline: Pipeline, examples: Sequence[Example], for_features: Sequence[Example] = ()) -> Pipeline:
    """Fit the synthesiser to `examples`, and the later stages to `for_features` if there are any."""
    later = for_features or examples
    stages = [*((part, examples) for part in pipeline.augmenters), (pipeline.extractor, later)]
    for part, faces in [*stages, (pipeline.scorer, later)]:
        training = ListTraining([example.sample for example in faces], pipeline)
        training.examples = list(faces)
        part.fit(training)
    return pipeline


@dataclass(frozen=True, eq=False)
class Scores:
    """One entry for each comparison."""

    values: Floats
    mated: Any
    yaws: Any

    @classmethod
    def of(
        cls, pipeline: Pipeline, references: Sequence[Example], probes: Sequence[Example], multi_angle: bool
    ) -> "Scores":
        models = [
            pipeline.extract(pipeline.augment(one.face) if multi_angle else [one.face]) for one in references
        ]
        values = pipeline.compare(models, [pipeline.extract([one.face]) for one in probes])
        mated = [[one.sample.subject == other.sample.subject for other in probes] for one in references]
        return cls(values.ravel(), np.ravel(mated), np.tile([yaw(one) for one in probes], len(references)))

    @classmethod
    def pooled(cls, parts: Sequence["Scores"]) -> "Scores":
        return cls(*(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])))

    def where(self, chosen: Any) -> "Scores":
        return Scores(self.values[chosen], self.mated[chosen], self.yaws[chosen])

    def eer(self, *yaws: int) -> float:
        """In percent, at one threshold for those yaws, or for all."""
        some = self.where(np.isin(self.yaws, yaws)) if yaws else self
        return 100 * eer(some.values[~some.mated], some.values[some.mated])


def figure_6(frontal: Scores, multi_angle: Scores) -> Mapping[str, list[object]]:
    angles = sorted(set(frontal.yaws.tolist()))
    columns = [[one.eer(angle) for angle in angles] + [one.eer()] for one in (frontal, multi_angle)]
    return {"Yaw": [*angles, "pooled"], "Frontal model": [*columns[0]], "Multi-angle model": [*columns[1]]}
