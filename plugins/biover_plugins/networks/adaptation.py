"""Teaching a copy of SFace to give, from a small and poor face, what SFace gives for the clean one."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from biover import Image, State, System, model_path
from biover.inference import folded_model
from biover.toolkit import shrunk
from biover_plugins.networks import views
from biover_plugins.networks.distillation import Targets, Weights
from biover_plugins.networks.labels import Label
from biover_plugins.networks.loop import as_batch, half_precision, optimise
from biover_plugins.networks.sface import HalfSizeSFace

BATCH, PART = 42, 6  # faces in a step, and in each pass of it; fewer stay in the processor's cache
RATE, WEIGHTS = 0.003, Weights(map=0.5, contrast=0.04)
KEPT_SHARE = 0.7  # of the difference; all of it does better on the training photos, and worse on others
SURE_LENGTH = 1.5  # times the usual length of a poor face's embedding, which the loss takes as 1
ALTERED_SHARE, HEIGHTS = 0.12, (16, 66)
TURNED = 15  # degrees; the extractor mirrors a face that looks further left

Shown = tuple[Image, tuple[int, bool]]


def train_adaptation(teacher: System, labels: list[Label], images: int, checkpoint: Path | None) -> State:
    network = HalfSizeSFace(folded_model(model_path("sface")))
    targets, state = Targets(labels), teacher.pipeline.extractor.state()
    projection, mean = (torch.tensor(state[name], dtype=torch.float32) for name in ("projection", "mean"))
    pixels = as_batch([picture for picture, _ in _draw(teacher, targets, 96, np.random.default_rng(0))])
    network.precondition(pixels)
    length = _mean_length(network, pixels)

    def loss(part: list[Shown], weights: list[tuple[Tensor, Tensor]]) -> Tensor:
        with half_precision():
            embeddings, maps = network(as_batch([picture for picture, _ in part]), weights)
        cells = functional.normalize((maps.float() @ projection).flatten(1, 2) - mean, dim=2)
        return targets.loss(
            embeddings.float() / (SURE_LENGTH * length),
            cells.flatten(1),
            [shown for _, shown in part],
            WEIGHTS,
        )

    def step(rng: np.random.Generator) -> float:
        # The weights are worked out once a step, and their gradients are passed back once.
        exact = [layer.weights() for layer in network.layers]
        weights = [
            (filters.detach().requires_grad_(), bias.detach().requires_grad_()) for filters, bias in exact
        ]
        total = 0.0
        for _ in range(BATCH // PART):
            part = loss(list(_draw(teacher, targets, PART, rng)), weights) * PART / BATCH
            part.backward()  # type: ignore[no-untyped-call]
            total += part.item()
        torch.autograd.backward(sum(exact, ()), [weight.grad for weight in sum(weights, ())])
        return total

    optimiser = torch.optim.Adam(network.parameters(), RATE, betas=(0.9, 0.99), fused=True)
    optimise(network, [optimiser], step, -(-images // BATCH), checkpoint)
    with torch.no_grad():
        for change in network.parameters():
            change.mul_(KEPT_SHARE)
    # At SFace's own length, so that a probe's `quality` means the same from either network.
    return network.difference(length / _mean_length(network, pixels))


@torch.no_grad()
def _mean_length(network: HalfSizeSFace, pixels: Tensor) -> float:
    embeddings, _ = network(pixels, [layer.weights() for layer in network.layers])
    return embeddings.norm(dim=1).mean().item()


def _draw(teacher: System, targets: Targets, count: int, rng: np.random.Generator) -> Iterator[Shown]:
    """Poor copies that the teacher's own detector has placed, so with the errors that it really makes."""
    while count:
        (index,) = targets.draw(1, rng)
        label = targets.labels[index]
        crop = views.altered(label.crop, rng) if rng.random() < ALTERED_SHARE else label.crop
        poor = views.on_cctv(crop, HEIGHTS, rng)
        found = teacher.pipeline.detect(poor.image)
        if found and found[0].box.overlap(poor.detection.box) > 0.4:
            (face,) = teacher.pipeline.align(poor.image, found[:1])
            yaw = face.condition.yaw
            usual = [mirrored for mirrored in label.maps if abs(yaw) < TURNED or mirrored == (yaw < 0)]
            mirrored = bool(rng.choice(usual or list(label.maps)))
            count -= 1
            yield shrunk(face.image, 2)[:, :: -1 if mirrored else 1], (index, mirrored)
