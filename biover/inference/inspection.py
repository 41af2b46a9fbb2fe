"""What an ONNX embedder takes and gives, read from its graph."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from biover.errors import ModelError
from biover.inference.graphs import read_network
from biover.inference.recipe import Recipe

USUAL_SIDE = 112  # px, for a network that takes any size
MIN_CELLS = 4  # across a feature map; a smaller one has lost where things are


@dataclass(frozen=True)
class Shape:
    side: int  # of the picture
    length: int  # of the embedding
    feature_map: str | None  # the name of the last one; a transformer has none


def inspect_embedder(path: Path) -> Shape:
    width = read_network(path).input().partial_shape[-1]
    side = width.get_length() if width.is_static else USUAL_SIDE
    model = read_network(path, Recipe((side, side)))
    output = [size for size in model.output(0).partial_shape.get_max_shape() if size != 1]
    if len(output) != 1:
        raise ModelError(f"{path} is no embedder: its first output has the shape {output}, and not one row")
    return Shape(side, output[0], _last_map(model.output(0).node, side))


def _last_map(node: Any, side: int) -> str | None:
    """Walks back from the embedding, past the linear layers that follow the last activation."""
    while node.inputs():
        port = node.input_value(0)
        node, shape = port.node, port.partial_shape.get_max_shape()
        is_map = len(shape) == 4 and MIN_CELLS <= shape[2] == shape[3] < side
        if is_map and port.get_names() and node.get_type_name() not in ("BatchNormInference", "Convolution"):
            return min(port.get_names())
    return None
