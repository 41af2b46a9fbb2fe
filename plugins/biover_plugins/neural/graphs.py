"""Mending an ONNX graph, once, so that any engine can run it."""

from pathlib import Path

import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator


def fold_weights(path: Path) -> bytes:
    """The model with its weights dequantised, and the picture as its only input.

    SFace's published file lists its own dequantised weights among its inputs, which engines refuse.
    """
    model = onnx.load(path)
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        if node.op_type in ("Constant", "DequantizeLinear", "Reshape") and all(
            i in weights for i in node.input
        ):
            (weights[node.output[0]],) = ReferenceEvaluator(node).run(
                None, {i: weights[i] for i in node.input}
            )
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    inputs = [given for given in graph.input if given.name in used and given.name not in weights]
    kept = [numpy_helper.from_array(array, name) for name, array in weights.items() if name in used]
    folded = helper.make_graph(nodes, graph.name, inputs, graph.output, kept)
    return helper.make_model(
        folded, opset_imports=model.opset_import, ir_version=model.ir_version
    ).SerializeToString()
