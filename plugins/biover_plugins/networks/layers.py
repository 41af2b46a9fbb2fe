"""The layers of our own small networks, and their export as ONNX with 8-bit weights."""

import io
import warnings

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from torch import Tensor, nn

MIN_ROUNDED = 5000  # weights; a smaller layer is left exact


def convolution(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    padding = (kernel - stride + 1) // 2
    filters = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(filters, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(convolution(channels, channels), convolution(channels, channels)[:2])

    def forward(self, features: Tensor) -> Tensor:
        return features + self.branch(features)


def standardised(pixels: Tensor) -> Tensor:
    """Free of exposure and contrast, which a small network would spend layers on."""
    centred = pixels - pixels.mean(dim=(1, 2, 3), keepdim=True)
    return centred / ((centred * centred).mean(dim=(1, 2, 3), keepdim=True).sqrt() + 4)


def exported(network: nn.Module, side: int) -> NDArray[np.uint8]:
    """The bytes of an ONNX model that takes raw RGB pixels."""
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # the newer exporter needs two more packages
        torch.onnx.export(
            network,
            (torch.zeros(1, 3, side, side),),
            file,  # type: ignore[arg-type]
            input_names=["pixels"],
            dynamic_axes={"pixels": {2: "height", 3: "width"}},
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    for tensor in list(model.graph.initializer):
        if np.prod(tensor.dims) >= MIN_ROUNDED:
            _round(model.graph, tensor)
    return np.frombuffer(model.SerializeToString(), np.uint8)


def _round(graph: onnx.GraphProto, tensor: onnx.TensorProto) -> None:
    weights, name = numpy_helper.to_array(tensor), tensor.name
    steps = np.abs(weights).max(axis=tuple(range(1, weights.ndim)), keepdims=True) / 127 + 1e-30
    parts = {f"{name}.whole": np.rint(weights / steps).astype(np.int8), f"{name}.steps": steps.ravel()}
    graph.initializer.remove(tensor)
    graph.initializer.extend(numpy_helper.from_array(array, key) for key, array in parts.items())
    graph.node.insert(0, helper.make_node("DequantizeLinear", list(parts), [name], axis=0))
