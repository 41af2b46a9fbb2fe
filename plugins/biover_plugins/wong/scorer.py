"""The likelihood ratio of a joined mixture against an impostor model: equations 6 to 10."""

import contextlib
import functools
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from biover import AcquisitionError, Face, FaceSource, Features, Floats, InputError, Training
from biover.toolkit import ArrayState
from biover_plugins.wong.mixture import Mixture, affinity

#: Gaussians times probe frames in one step, which keeps the work in the processor's cache.
_STEP = 1 << 19

#: Log-likelihood ratios: for a face, with no help from motion, and against one that was followed.
_LINKS_ALONE, _BREAKS_A_TRACKLET = 5.0, 3.0


class GmmJoin(ArrayState):
    """log p(probe | a Gaussian on each of the person's views) - log p(probe | impostors), a frame on average.

    Generated `impostors` keep real people's features out of the trained system.
    """

    def __init__(
        self,
        impostors: FaceSource | None = None,
        count: Annotated[
            int,
            Field(
                ge=1, description="With no `impostors`, how many people of the training list stand for them."
            ),
        ] = 32,
        multi_angle: Annotated[
            bool, Field(description="Give each impostor their synthesised views too.")
        ] = False,
        variance: Annotated[
            float | None,
            Field(gt=0, description="One for all features; else each has its own in the training list."),
        ] = None,
    ) -> None:
        self.impostors, self.count, self.multi_angle, self.variance = impostors, count, multi_angle, variance

    def fit(self, training: Training) -> None:
        faces = _generated(self.impostors, training) if self.impostors else _chosen(self.count, training)
        people = [training.enrol(face) if self.multi_angle else training.extract([face]) for face in faces]
        means = Features.concatenate(people).vectors
        variances = self.variance or training.features.vectors.var(axis=0, dtype=np.float64)
        if not np.all(variances):
            raise InputError("gmm_join found a feature that never varies; add photos, or set its variance")
        # In deviations, the means fit half precision whatever the features' scale.
        variances = np.full(means.shape[1], variances)
        self.restore({"impostors": (means / np.sqrt(variances)).astype(np.float16), "variances": variances})

    @functools.cached_property
    def model(self) -> Mixture:
        """The impostor model."""
        variances = self.arrays["variances"]
        return Mixture.of(self.arrays["impostors"] * np.sqrt(variances), variances)

    def mixture(self, reference: Features) -> Mixture:
        """A person's model: the join of one Gaussian for each view (equation 9)."""
        return Mixture.of(reference.vectors, self.model.variances)

    def compare(self, references: Sequence[Features], probes: Sequence[Features]) -> Floats:
        deviations = np.sqrt(self.model.variances)
        points = np.concatenate([probe.vectors for probe in probes]) / deviations
        ratios = np.empty((len(references), len(points)))
        views = np.array([len(reference) for reference in references])
        for count in np.unique(views):
            rows = np.flatnonzero(views == count)
            means = np.stack([references[row].vectors for row in rows.tolist()]) / deviations
            ratios[rows] = _affinities(means, points)
        ratios -= _affinities(self.model.means[None] / deviations, points)
        frames = np.array([len(probe) for probe in probes])
        if frames.max() == 1:
            return ratios
        return np.add.reduceat(ratios, frames.cumsum() - frames, axis=1) / frames

    def link(self, known: Features, face: Features, followed: bool) -> float:
        """The ratio with the known frames as the model, less the evidence that the motion calls for."""
        ratio = float(self.compare([known], [face])[0, 0])
        if not followed:
            return ratio - _LINKS_ALONE
        # These features say little about a face at another angle, so then the motion decides.
        comparable = any(abs(condition.yaw - face.condition.yaw) < 10 for condition in known.conditions)
        return ratio + _BREAKS_A_TRACKLET if comparable else max(ratio, 0)


def _affinities(means: Floats, points: Floats) -> Floats:
    """`affinity` for a stack of equally weighted mixtures, a tile at a time."""
    people, views = means.shape[:2]
    result, columns = np.empty((people, len(points))), min(len(points), 1024)
    rows = max(_STEP // (views * columns), 1)
    for row in range(0, people, rows):
        for column in range(0, len(points), columns):
            result[row : row + rows, column : column + columns] = affinity(
                means[row : row + rows], -np.log([views]), points[column : column + columns]
            )
    return result


def _generated(source: FaceSource, training: Training) -> list[Face]:
    faces = []
    for portrait in source.portraits():
        with contextlib.suppress(AcquisitionError):
            faces.append(training.preprocess(portrait))
    if not faces:
        raise InputError("the detector finds no face in gmm_join's impostors; use another source of them")
    return faces


def _chosen(count: int, training: Training) -> list[Face]:
    """The most frontal face of each of `count` random people, or of everyone in a shorter list."""
    turned_first = sorted(
        training.examples,
        key=lambda example: (-abs(example.sample.number("yaw") or 0), -abs(example.face.condition.yaw)),
    )
    faces = list({example.sample.subject: example.face for example in turned_first}.values())
    return [faces[index] for index in training.rng.permutation(len(faces))[:count]]
