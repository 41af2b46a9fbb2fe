"""The Muon optimiser (Jordan et al., 2024). PyTorch's own computes in bfloat16, which many CPUs lack."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from biover_plugins.networks.loop import half_precision

MOMENTUM = 0.9
_QUINTIC = 3.4445, -4.7750, 2.0315  # five rounds of it take every singular value near 1


def optimisers(network: nn.Module, rate: float, decay: float) -> list[Optimizer]:
    """Muon for the filters and dense layers, and Adam for the rest."""
    matrices = [weight for weight in network.parameters() if weight.ndim > 1]
    others = [weight for weight in network.parameters() if weight.ndim == 1]
    return [Muon(matrices, rate, decay), AdamW(others, rate / 4, weight_decay=0)]


class Muon(Optimizer):
    def __init__(self, weights: Iterable[Tensor], rate: float, decay: float) -> None:
        super().__init__(weights, {"lr": rate, "decay": decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - MOMENTUM)
                update = _orthogonalised(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
                weight.mul_(1 - group["lr"] * group["decay"])
                weight.sub_(update.view(weight.shape), alpha=group["lr"])


def _orthogonalised(matrix: Tensor) -> Tensor:
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-12)
    with half_precision():
        for _ in range(5):
            gram = matrix @ matrix.T
            matrix = linear * matrix + (cubic * gram + quintic * gram @ gram) @ matrix
    return matrix
