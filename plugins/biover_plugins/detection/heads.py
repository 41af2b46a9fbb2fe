"""YuNet's graph, rebuilt to give one table of cells, and the inner features that place landmarks."""

from dataclasses import dataclass
from typing import Any

from biover.inference import Recipe, runtime

STRIDES = (8, 16, 32)
# A cell's row: the logits of its class and of an object, then 4 values of a box and 10 of landmarks.
_OUTPUTS = ("cls", "obj", "bbox", "kps")
CELL = 16
# The ONNX name of each feature map that is read, and the side of the blocks that it is averaged in.
_FEATURES = (("205", 3), ("214", 2), ("246", 1))


@dataclass(frozen=True)
class YuNetRecipe(Recipe):
    bgr: bool = True
    features: bool = False

    def rebuilt(self, model: Any) -> Any:
        outputs = [runtime.ops().concat([_head(model, stride) for stride in STRIDES], 1)]
        if self.features:
            outputs.append(runtime.ops().concat([_pooled(model, *kept) for kept in _FEATURES], 1))
        return runtime.openvino().Model(outputs, model.get_parameters())


def _head(model: Any, stride: int) -> Any:
    """A grid's four heads as one. Apart, the two of a single channel take a quarter of the whole pass."""
    ops, heads = runtime.ops(), [_layers(model.output(f"{name}_{stride}").node) for name in _OUTPUTS]

    def joined(layer: int, *shape: int) -> Any:
        weights = [ops.reshape(head[layer].input_value(1), [-1], False) for head in heads]
        return ops.reshape(ops.concat(weights, 0), shape, False)

    ones, zeros = [1, 1], [0, 0]
    cells = ops.convolution(heads[0][0].input_value(0), joined(0, CELL, -1, 1, 1), ones, zeros, zeros, ones)
    cells += joined(1, 1, CELL, 1, 1)
    cells = ops.group_convolution(cells, joined(2, CELL, 1, 1, 3, 3), ones, ones, ones, ones)
    cells += joined(3, 1, CELL, 1, 1)
    return ops.reshape(ops.transpose(cells, [0, 2, 3, 1]), [1, -1, CELL], False)


def _layers(output: Any) -> list[Any]:
    """A head's 1x1 convolution, its bias, its depthwise convolution and its bias."""
    while output.get_type_name() != "Add":
        output = output.input_value(0).node
    layers = [output]
    for _ in range(3):
        layers.insert(0, layers[0].input_value(0).node)
    return layers


def _pooled(model: Any, name: str, block: int) -> Any:
    """A feature map's block means as one row, without the blocks at its edge."""
    ops, tensor = runtime.ops(), runtime.tensor(model, name)
    blocks = ops.transpose(ops.avg_pool(tensor, [block] * 2, [0, 0], [0, 0], [block] * 2, True), [0, 2, 3, 1])
    return ops.reshape(ops.slice(blocks, [1, 1], [-1, -1], [1, 1], [1, 2]), [1, -1], False)
