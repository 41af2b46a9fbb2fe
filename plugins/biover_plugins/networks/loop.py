"""The training loop, with a checkpoint from which an interrupted run goes on."""

import io
import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from biover import Image, progress, write_atomically
from biover.inference import runtime

WARM_UP, DECAY = 0.02, 0.5  # the shares of the run in which the learning rate rises, and falls
CHECKPOINT_STEPS = 50

#: Runs one batch forwards and backwards, and gives its loss.
Step = Callable[[np.random.Generator], float]

log = logging.getLogger(__name__)


def optimise(
    network: nn.Module, optimisers: Sequence[Optimizer], step: Step, steps: int, checkpoint: Path | None
) -> None:
    done, losses = _resume(network, optimisers, checkpoint), []
    network.train()
    for number in progress(range(done, steps), "Training"):
        network.zero_grad()
        losses.append(step(np.random.default_rng(number)))
        for optimiser in optimisers:
            _step_at(optimiser, min((number + 1) / (WARM_UP * steps), (1 - number / steps) / DECAY, 1))
        if (number + 1) % CHECKPOINT_STEPS == 0 or number + 1 == steps:
            log.info("step %d of %d: loss %.4f", number + 1, steps, np.mean(losses[-CHECKPOINT_STEPS:]))
            _save(network, optimisers, number + 1, checkpoint)
    network.eval()


def half_precision() -> torch.autocast:
    """For a forward pass. It is several times quicker where the processor has bfloat16, and off elsewhere."""
    return torch.autocast("cpu", torch.bfloat16, enabled=runtime.has_bf16())


def as_batch(images: Sequence[Image]) -> Tensor:
    """Raw pixels as NCHW, stored channels last, which a CPU convolves quicker."""
    return torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2).float()


def _step_at(optimiser: Optimizer, share: float) -> None:
    for group in optimiser.param_groups:
        group["lr"] = share * group.setdefault("full_lr", group["lr"])
    optimiser.step()


def _save(network: nn.Module, optimisers: Sequence[Optimizer], done: int, checkpoint: Path | None) -> None:
    if checkpoint:
        file = io.BytesIO()
        torch.save([done, network.state_dict(), *(optimiser.state_dict() for optimiser in optimisers)], file)
        write_atomically(checkpoint, file.getvalue())


def _resume(network: nn.Module, optimisers: Sequence[Optimizer], checkpoint: Path | None) -> int:
    if not (checkpoint and checkpoint.exists()):
        return 0
    done, weights, *states = torch.load(checkpoint)
    network.load_state_dict(weights)
    for optimiser, state in zip(optimisers, states, strict=True):
        optimiser.load_state_dict(state)
    return done
