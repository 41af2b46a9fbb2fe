"""A reference's joined views, weighted by the probe's condition, against impostors in that same condition."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from biover import Face, FaceSource, Features, Floats, InputError, Training
from biover.toolkit import ArrayState, quality_weights
from biover_plugins.cctv.cohort_discount import discount
from biover_plugins.cctv.conditions import ANCHORS, OCTAVES, REFERENCE, as_points, blend, nearest

# The next two have an entry for each of ANCHORS: 24, 36, 56 and 112 px, each frontal and then turned.
#: The weight of the feature map beside the embedding. The poorer the probe, the more its coarse traits count.
MAP_WEIGHTS = np.array([0.75, 1.1, 0.35, 0.65, 0.14, 0.3, 0.05, 0.12])
#: The weight of a frame when several are fused, before its quality counts.
FRAME_WEIGHTS = np.array([0.4, 0.16, 0.65, 0.3, 0.85, 0.4, 1.0, 0.5])

SYNTHETIC = 0.67  # the weight of a synthetic view in just the probe's condition; a real view's is 1
DECAY = 1.15, 1 / 80  # of that weight, for each octave of size and each degree of yaw between the two
# The least cosine between two frames of one person, when motion links them and when it does not.
FOLLOWED, UNFOLLOWED = 0.38, 0.55
LOSS_PER_DEGREE = 0.016, 0.01, 0.005, 0.003  # of that cosine as the head turns, at each of the four sizes
PRIOR = 5  # faces; the pull of the overall mean on a condition that has few
REFERENCES_EACH = 3


@dataclass(frozen=True, eq=False)
class _Rows:
    """The rows of several people, one person after another."""

    vectors: Floats
    points: Floats
    synthetic: NDArray[np.bool_]
    starts: NDArray[np.intp]

    @functools.cached_property
    def shares(self) -> Floats:
        """Of each anchor, in each row's condition."""
        return blend(self.points)

    def mean(self, values: Floats, weights: Floats) -> Floats:
        """Each person's weighted mean of `values`."""
        if len(self.starts) == len(values):
            return values
        totals = np.add.reduceat(weights, self.starts)
        return np.add.reduceat(values * weights[:, None], self.starts) / totals[:, None]

    def merged(self, anchor: int) -> Floats:
        """Each person's views as one. A synthetic view counts the more, the nearer it is to that anchor."""
        distance = np.abs(self.points - ANCHORS[anchor]) @ DECAY
        return self.mean(self.vectors, np.where(self.synthetic, SYNTHETIC * np.exp(-distance), 1))


class MultiCondition(ArrayState):
    """A cosine in the probe's own condition, less what the reference's look-alikes would score.

    Small or turned faces all resemble each other, so each side loses the mean face of its condition first.
    Train it on a list with clean frontals and with probes of the sizes and poses that it will meet.
    """

    def __init__(
        self,
        impostors: Annotated[
            FaceSource | None, Field(description="Generated people, as look-alikes.")
        ] = None,
        embedding: Annotated[
            int,
            Field(
                ge=1, description="Its length, if the extractor does not say. A feature map may follow it."
            ),
        ] = 128,
    ) -> None:
        self.impostors, self.embedding = impostors, embedding

    def fit(self, training: Training) -> None:
        length = training.layout.get("embedding", slice(self.embedding)).stop
        layout = {"embedding": np.array(length)}
        self.restore(layout)
        views = self._rows([training.enrol(face) for face in _references(training)])
        frames = self._rows([training.features])
        shares = frames.shares + PRIOR / len(frames.points)
        portraits = self.impostors.portraits() if self.impostors else []
        cohort = [training.extract([training.preprocess(image)]).vectors[0] for image in portraits]
        state = {
            "references": np.stack([views.merged(anchor).mean(axis=0) for anchor in range(len(ANCHORS))]),
            "probes": shares.T @ frames.vectors / shares.sum(axis=0)[:, None],
            "cohort": self._weighted(np.reshape(cohort, (len(cohort), frames.vectors.shape[1]))),
        }
        self.restore({name: array.astype(np.float16) for name, array in state.items()} | layout)

    def compare(self, references: Sequence[Features], probes: Sequence[Features]) -> Floats:
        views, (fused, anchors) = self._rows(references), self._fused(probes)
        scores = np.empty((len(references), len(probes)))
        for anchor in set(anchors.tolist()):
            joined = self._weighted(views.merged(anchor) - self.arrays["references"][anchor], anchor)
            chosen, cohort = self._weighted(fused[anchors == anchor], anchor), self._cohort(anchor)
            alike = discount(joined, chosen, cohort) if len(cohort) else 0
            scores[:, anchors == anchor] = joined @ chosen.T - alike
        return scores

    def link(self, known: Features, face: Features, followed: bool) -> float:
        rows = self._rows([known, face])
        frames = self._weighted(self._centred(rows), REFERENCE)
        likeness = frames[:-1] @ frames[-1]
        if not followed:
            return float(likeness.max()) - UNFOLLOWED
        # A tiny face that turns is less like itself than a stranger is, so only frames in like pose can tell.
        turns = np.abs([condition.yaw - face.condition.yaw for condition in known.conditions])
        allowance = turns * np.interp(rows.points[-1, 0], OCTAVES, LOSS_PER_DEGREE)
        return float((likeness + allowance)[turns <= turns.min() + 10].max()) - FOLLOWED

    @functools.cached_property
    def model(self) -> dict[int, Floats]:
        """The cohort as each anchor weighs it, filled in when that anchor is first met."""
        return {}

    def _cohort(self, anchor: int) -> Floats:
        if anchor not in self.model:
            centred = self.arrays["cohort"].astype(np.float64) - self.arrays["references"][REFERENCE]
            self.model[anchor] = self._weighted(centred, anchor).astype(np.float32)
        return self.model[anchor]

    def _rows(self, people: Sequence[Features]) -> _Rows:
        rows, counts = Features.concatenate(people), np.array([len(person) for person in people])
        synthetic = np.array([bool(view) for view in rows.views])
        return _Rows(
            self._weighted(rows.vectors), as_points(rows.conditions), synthetic, counts.cumsum() - counts
        )

    def _centred(self, frames: _Rows) -> Floats:
        return self._weighted(frames.vectors - frames.shares @ self.arrays["probes"])

    def _fused(self, probes: Sequence[Features]) -> tuple[Floats, NDArray[np.intp]]:
        """One vector for each probe, free of its frames' conditions, and the anchor nearest to those."""
        frames = self._rows(probes)
        quality = quality_weights([condition for probe in probes for condition in probe.conditions])
        weights = frames.shares @ FRAME_WEIGHTS * quality
        return frames.mean(self._centred(frames), weights), nearest(frames.mean(frames.points, weights))

    def _weighted(self, vectors: Floats, anchor: int | None = None) -> Floats:
        """Unit vectors in which the map has its weight for that anchor, or else the embedding's weight."""
        rows = vectors.astype(np.float64)
        boundary = int(self.arrays.get("embedding", self.embedding))
        embedding, feature_map = rows[:, :boundary], rows[:, boundary:]
        weight = 1 if anchor is None else MAP_WEIGHTS[anchor]
        if not feature_map.size:
            weight = 0
        for part, share in (embedding, 1 / (1 + weight)), (feature_map, weight / (1 + weight)):
            part *= np.sqrt(share / np.maximum(np.vecdot(part, part), 1e-60))[:, None]
        return rows


def _references(training: Training) -> list[Face]:
    anchors = nearest(as_points([example.face.condition for example in training.examples]))
    faces: dict[str, list[Face]] = {}
    for example in itertools.compress(training.examples, anchors == REFERENCE):
        faces.setdefault(example.sample.subject, []).append(example.face)
    if len(faces) < 2:
        raise InputError("multi_condition needs frontal faces at least 80 px high of two people or more")
    return [face for own in faces.values() for face in own[:REFERENCES_EACH]]
