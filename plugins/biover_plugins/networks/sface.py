"""SFace as a PyTorch module on half-size faces, in which only a difference from its weights is learnt.

A face of 56 px has no detail that the first layers need 112 px for. So they run on a grid of half the size,
with their filters resampled to match, and the first stride of 2 is dropped.
"""

from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from biover import State

SIDE = 56
#: For each filter on a halved grid: its stride there, and how far its centre lies from a cell's, in cells.
HALVED = {
    "conv_1_conv2d": (1, -0.25),
    "conv_2_dw_conv2d": (1, 0.0),
    "conv_3_dw_conv2d": (1, 0.0),
}
DAMPING = 0.1  # of the mean variance, added to each direction's before a layer's inputs are whitened
LEVELS = 7  # either side of zero, to which a dense layer's difference is rounded


class _PRelu(torch.autograd.Function):
    """With fixed slopes. PyTorch's own works out their gradient anyway, and takes ten times as long."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, slopes: Tensor) -> Tensor:
        context.save_for_backward(inputs, slopes)
        return inputs.relu().lerp_(inputs, slopes)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        inputs, slopes = context.saved_tensors
        return torch.ops.aten.threshold_backward(gradient, inputs, 0).lerp_(gradient, slopes), None


class Layer(nn.Module):
    """A convolution, its batch norm and its PReLU. Features have their channels last."""

    whitening: Tensor
    centre: Tensor
    spread: Tensor

    def __init__(self, nodes: list[onnx.NodeProto], weights: dict[str, Tensor]) -> None:
        super().__init__()
        self.convolution, self.norm, activation = nodes
        attributes = {attribute.name: attribute for attribute in self.convolution.attribute}
        self.stride, self.groups = attributes["strides"].ints[0], attributes["group"].i
        self.original = self.filters = weights[self.convolution.input[1]]
        if self.convolution.output[0] in HALVED:
            self.stride, offset = HALVED[self.convolution.output[0]]
            self.filters = _resampled(self.original, offset)
        (self.gain, self.bias), self.slopes = (
            _affine(self.norm, weights),
            weights[activation.input[1]].ravel(),
        )
        outputs, inputs = self.filters.flatten(1).shape
        self.dense = self.filters.shape[-1] == 1
        self.change, self.shift = (
            nn.Parameter(torch.zeros(outputs, inputs)),
            nn.Parameter(torch.zeros(outputs)),
        )
        self.register_buffer("whitening", torch.eye(inputs))
        self.register_buffer("centre", torch.zeros(inputs))
        self.register_buffer("spread", torch.ones(outputs))

    @torch.no_grad()
    def precondition(self, features: Tensor) -> Tensor:
        """Scale the steps so that each moves the output by a like share of its spread, in any direction."""
        outputs = self._convolved(features, *self.weights())
        spread = outputs.std(dim=(0, 1, 2))
        self.spread = spread + 0.1 * spread.mean()
        if self.dense:
            rows = features.flatten(0, 2)
            self.centre = rows.mean(dim=0)
            variances, axes = torch.linalg.eigh(rows.T.cov())
            self.whitening = (axes / ((variances + DAMPING * variances.mean()) * len(axes)).sqrt()).T
        else:
            self.spread = (self.filters.flatten(1).norm(dim=1) * self.gain.abs()).clamp(min=1e-6)
            self.whitening /= len(self.whitening) ** 0.5
        return self(features, *self.weights())

    def weights(self) -> tuple[Tensor, Tensor]:
        """The filters and biases, with the batch norm and the difference folded in."""
        change = self.spread[:, None] * self.change @ self.whitening
        filters = self.filters * self.gain.view(-1, 1, 1, 1) + change.view(self.filters.shape)
        return filters, self.bias + self.dense * self.spread * self.shift - change @ self.centre

    def forward(self, features: Tensor, filters: Tensor, bias: Tensor) -> Tensor:
        outputs = self._convolved(features, filters, bias)
        return _PRelu.apply(outputs, self.slopes.to(outputs.dtype))  # type: ignore[no-untyped-call]

    def _convolved(self, features: Tensor, filters: Tensor, bias: Tensor) -> Tensor:
        if self.dense:
            return functional.linear(features, filters.flatten(1), bias)
        outputs = functional.conv2d(
            features.permute(0, 3, 1, 2), filters, bias, self.stride, 1, 1, self.groups
        )
        return outputs.permute(0, 2, 3, 1).contiguous()

    @torch.no_grad()
    def difference(self) -> State:
        """By the name of each ONNX weight: what to add to it, as a product of `add` and `step`."""
        filters, bias = self.weights()
        gain = torch.where(self.gain.abs() > 1e-6, self.gain, torch.inf).view(-1, 1, 1, 1)
        change = filters / gain - self.original
        levels = LEVELS if self.dense and change.numel() > 1e5 else 127
        steps = change.abs().amax(dim=(1, 2, 3), keepdim=True) / levels + 1e-30
        whole = (change / steps).round()
        # The rounding errors meet inputs that are not centred, so the bias takes up their mean.
        bias = bias + self.gain * ((change - whole * steps).flatten(1) @ self.centre)
        name, shifted = self.convolution.input[1], self.norm.input[2]
        return {
            f"add/{name}": whole.to(torch.int8).numpy(),
            f"step/{name}": steps.numpy(),
            f"add/{shifted}": (bias - self.bias).numpy(),
            f"stride/{self.convolution.output[0]}": np.array(self.stride),
        }


class HalfSizeSFace(nn.Module):
    def __init__(self, model: onnx.ModelProto) -> None:
        super().__init__()
        weights = {
            tensor.name: torch.tensor(numpy_helper.to_array(tensor)) for tensor in model.graph.initializer
        }
        nodes = list(model.graph.node)
        starts = [index for index, node in enumerate(nodes) if node.op_type == "Conv"]
        self.layers = [Layer(nodes[start : start + 3], weights) for start in starts]
        self.registered = nn.ModuleList(self.layers)
        self._pixel_mean, self._pixel_scale = (weights[node.input[1]] for node in nodes[:2])
        before, *_, dense, after = nodes[starts[-1] + 3 :]
        self._before, self._after = _affine(before, weights), _affine(after, weights)
        self._last = {name: weights[name] for name in after.input[1:3]}
        self._dense = [weights[name] for name in dense.input[1:]]

    def precondition(self, pixels: Tensor) -> None:
        features = self._scaled(pixels)
        for layer in self.layers:
            features = layer.precondition(features)

    def forward(self, pixels: Tensor, weights: list[tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor]:
        """The embeddings, and the last feature maps with their channels last."""
        features = self._scaled(pixels)
        for layer, (filters, bias) in zip(self.layers, weights, strict=True):
            features = layer(features, filters, bias)
        normed = (features * self._before[0] + self._before[1]).permute(0, 3, 1, 2).flatten(1)
        return functional.linear(normed, *self._dense) * self._after[0] + self._after[1], features

    def _scaled(self, pixels: Tensor) -> Tensor:
        return (pixels.permute(0, 2, 3, 1).contiguous() - self._pixel_mean) * self._pixel_scale

    def difference(self, gain: float = 1.0) -> State:
        """`gain` multiplies the embedding."""
        parts = {name: array for layer in self.layers for name, array in layer.difference().items()}
        parts |= {f"add/{name}": (gain - 1) * weight.numpy() for name, weight in self._last.items()}
        return {**parts, "side": np.array(SIDE)}


def _affine(norm: onnx.NodeProto, weights: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
    """A batch norm's gain and bias."""
    gamma, beta, mean, variance = (weights[name] for name in norm.input[1:])
    gain = gamma / (variance + next(item.f for item in norm.attribute if item.name == "epsilon")).sqrt()
    return gain, beta - gain * mean


def _resampled(filters: Tensor, offset: float) -> Tensor:
    """3x3 filters whose taps lie half a cell apart, as filters on whole cells, by quadratic interpolation."""
    places = torch.tensor([-0.5, 0, 0.5]) + offset
    taps = torch.stack([places * (places - 1) / 2, 1 - places**2, places * (places + 1) / 2])
    return taps @ filters @ taps.T
