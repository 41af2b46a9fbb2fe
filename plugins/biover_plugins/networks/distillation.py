"""The loss by which a network learns to give, from a poor copy of a face, the teacher's features for it."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from biover import Floats
from biover_plugins.networks.labels import Label

MAP_WEIGHT, CONTRAST_WEIGHT = 0.5, 0.04
CONCENTRATION = 30.0  # of the softmax over everyone, for an embedding of length 1


class Targets:
    def __init__(self, labels: Sequence[Label]) -> None:
        self.labels = labels
        embeddings = torch.from_numpy(np.stack([label.embedding for label in labels]))
        self.mean = embeddings.mean(dim=0)
        self._everyone = functional.normalize(embeddings - self.mean)
        self._map_mean = np.mean([_any_map(label) for label in labels[:2000]], axis=0, dtype=np.float32)
        # Sharp faces have the surest targets, and turned ones are rare.
        weights = np.array([(0.2 + label.sharpness) * (1 + abs(label.face_yaw) / 30) for label in labels])
        self._cumulative = np.cumsum(weights) / weights.sum()

    def draw(self, count: int, rng: np.random.Generator) -> list[int]:
        return np.searchsorted(self._cumulative, rng.random(count)).tolist()

    def loss(self, embeddings: Tensor, maps: Tensor, shown: Sequence[tuple[int, bool]]) -> Tensor:
        """`shown` has the index of each label, and whether it was mirrored.

        The cosines pull each face to its target. The softmax pushes it from its look-alikes, and teaches the
        embedding's length to say how sure its direction is.
        """
        people = torch.tensor([index for index, _ in shown])
        directions = functional.normalize(functional.normalize(embeddings) - self.mean)
        cosines = directions @ self._everyone.T
        logits = CONCENTRATION * embeddings.norm(dim=1, keepdim=True) * cosines
        wanted = np.stack([self.labels[index].maps[mirrored] for index, mirrored in shown]) - self._map_mean
        centred = functional.normalize(maps) - torch.from_numpy(self._map_mean)
        of_maps = functional.cosine_similarity(centred, torch.from_numpy(wanted))
        pull = 1 - cosines[torch.arange(len(shown)), people] + MAP_WEIGHT * (1 - of_maps)
        return pull.mean() + CONTRAST_WEIGHT * functional.cross_entropy(logits, people)


def _any_map(label: Label) -> Floats:
    return next(iter(label.maps.values()))
