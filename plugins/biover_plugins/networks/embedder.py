"""A small embedding network, distilled from a teacher system."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from biover import Image, State, System
from biover_plugins.networks import muon, views
from biover_plugins.networks.blends import blend_labels
from biover_plugins.networks.distillation import Targets, Weights
from biover_plugins.networks.labels import Label
from biover_plugins.networks.layers import Residual, convolution, exported, standardised
from biover_plugins.networks.loop import as_batch, half_precision, optimise

SIDE, CELLS = 56, 7  # of the aligned face, and of the last feature map
BATCH, RATE, DECAY = 112, 0.015, 0.1
WEIGHTS = Weights(map=1.5, contrast=0.02)
BLENDS_EACH = 2  # for each real face
ALTERED_SHARE, CCTV_SHARE, CCTV_HEIGHTS = 0.03, 0.25, (18, 64)


class SmallEmbedder(nn.Module):
    """Gives the teacher's embedding, and its reduced feature map cell by cell."""

    def __init__(self, length: int, channels: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            convolution(3, 32, 2, kernel=4),
            convolution(32, 64, 2),
            Residual(64),
            convolution(64, 128, 2),
            Residual(128),
            Residual(128),
            convolution(128, 256, kernel=1),
        )
        self.map = nn.Conv2d(256, channels, 1)
        self.embedding = nn.Sequential(
            convolution(256, 96, kernel=1)[:2],
            nn.Flatten(),
            nn.Linear(96 * CELLS**2, length, bias=False),
            nn.BatchNorm1d(length),
        )

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        features = self.body(standardised(pixels))
        embedding = self.embedding(features)
        return embedding / 16, self.map(features).permute(0, 2, 3, 1).flatten(1)


def train_embedder(teacher: System, labels: list[Label], images: int, checkpoint: Path | None) -> State:
    firsts = Targets(labels).draw(BLENDS_EACH * len(labels), np.random.default_rng(1))
    targets = Targets(labels, blend_labels(teacher, labels, firsts))
    labels, channels = targets.labels, len(next(iter(labels[0].maps.values()))) // CELLS**2
    network = SmallEmbedder(len(targets.mean), channels).to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def step(rng: np.random.Generator) -> float:
        shown = [(index, bool(rng.choice(list(labels[index].maps)))) for index in targets.draw(BATCH, rng)]
        pictures = [_view(labels[index], mirrored, rng) for index, mirrored in shown]
        with half_precision():
            embeddings, maps = network(as_batch(pictures))
        loss = targets.loss(embeddings.float(), maps.float(), shown, WEIGHTS)
        loss.backward()  # type: ignore[no-untyped-call]
        return loss.item()

    optimise(network, muon.optimisers(network, RATE, DECAY), step, -(-images // BATCH), checkpoint)
    return {
        "embedder": exported(network, SIDE),
        "side": np.array(SIDE),
        "length": np.array(len(targets.mean)),
    }


def _view(label: Label, mirrored: bool, rng: np.random.Generator) -> Image:
    crop = views.altered(label.crop, rng) if rng.random() < ALTERED_SHARE else label.crop
    if rng.random() < CCTV_SHARE:
        crop = views.on_cctv(crop, CCTV_HEIGHTS, rng)
    picture = views.relit(views.roughly_aligned(crop, SIDE, rng), rng)
    return picture[:, ::-1] if mirrored else picture
