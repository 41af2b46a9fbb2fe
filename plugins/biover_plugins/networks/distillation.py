"""The loss by which a network learns to give, from a poor copy of a face, the teacher's features for it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from biover import Floats
from biover_plugins.networks.labels import Label

CONCENTRATION = 30.0  # of the softmax, for an embedding of length 1
RIVALS = 8000  # people, from whom the softmax pushes a face away


class Weights(NamedTuple):
    """Of two terms of the loss, beside the embedding's cosine."""

    map: float
    contrast: float


class Targets:
    def __init__(self, labels: Sequence[Label], blends: Sequence[Label] = ()) -> None:
        self.labels = [*labels, *blends]
        embeddings = torch.from_numpy(np.stack([label.embedding for label in self.labels]))
        self.mean = embeddings.mean(dim=0)
        self._everyone = functional.normalize(embeddings - self.mean)
        self._rivals = self._everyone[: min(len(labels), RIVALS)]
        self._map_mean = np.mean([_any_map(label) for label in labels[:2000]], axis=0, dtype=np.float32)
        # Sharp faces have the surest targets, and turned ones are rare. Blends are of faces so drawn already.
        weights = np.array([(0.2 + label.sharpness) * (1 + abs(label.face_yaw) / 30) for label in labels])
        weights = np.append(weights, np.full(len(blends), weights.mean()))
        self._cumulative = np.cumsum(weights) / weights.sum()

    def draw(self, count: int, rng: np.random.Generator) -> list[int]:
        return np.searchsorted(self._cumulative, rng.random(count)).tolist()

    def loss(
        self, embeddings: Tensor, maps: Tensor, shown: Sequence[tuple[int, bool]], weights: Weights
    ) -> Tensor:
        """`shown` has the index of each label, and whether it was mirrored.

        The cosines pull each face to its target. The softmax pushes it from its look-alikes, and teaches the
        embedding's length to say how sure its direction is.
        """
        people = torch.tensor([index for index, _ in shown])
        directions = functional.normalize(functional.normalize(embeddings) - self.mean)
        own = (directions * self._everyone[people]).sum(dim=1)
        # A face that is among the rivals is its own, and is counted once.
        others = (directions @ self._rivals.T).masked_fill(
            people[:, None] == torch.arange(len(self._rivals)), -1
        )
        logits = CONCENTRATION * embeddings.norm(dim=1, keepdim=True) * torch.cat([own[:, None], others], 1)
        wanted = np.stack([self.labels[index].maps[mirrored] for index, mirrored in shown]) - self._map_mean
        centred = functional.normalize(maps) - torch.from_numpy(self._map_mean)
        of_maps = functional.cosine_similarity(centred, torch.from_numpy(wanted))
        pull = 1 - own + weights.map * (1 - of_maps)
        return pull.mean() + weights.contrast * functional.cross_entropy(logits, torch.zeros_like(people))


def _any_map(label: Label) -> Floats:
    return next(iter(label.maps.values()))
