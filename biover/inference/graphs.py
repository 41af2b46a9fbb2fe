"""From an ONNX file to the graph that is run."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.external_data_helper import uses_external_data
from onnx.reference import ReferenceEvaluator

from biover.errors import ConfigError, ModelError
from biover.inference import runtime
from biover.inference.recipe import Recipe

# AVX2 adds two products in 16 bits, which weights of 7 bits can't overflow.
WEIGHT_LEVELS = 63
WIDE = 64  # input channels; with fewer, the rounding errors don't average out, and small faces are lost


def prepare(source: Path | bytes, recipe: Recipe) -> Any:
    model = read_network(source, recipe)
    for tap in recipe.taps:
        if (port := runtime.tensor(model, tap)) is None or len(port.get_partial_shape()) != 4:
            raise ConfigError(
                f"{_name(source)} has no feature map named {tap!r}; give the name of a node's output"
            )
        model.add_outputs(runtime.ops().transpose(port, [0, 2, 3, 1]).output(0))
    model = recipe.rebuilt(model)
    if recipe.int8_range and runtime.precision() == "int8":
        _quantise(model, recipe.int8_range, raw=(recipe.mean, recipe.scale) == (0, 1))
    return _with_preprocessing(model, recipe)


def _name(source: Path | bytes) -> str:
    return str(source) if isinstance(source, Path) else "the network"


def read_network(source: Path | bytes, recipe: Recipe | None = None) -> Any:
    """The OpenVINO model, in the recipe's shape if there is one."""
    try:
        folded = folded_model(source)
        if recipe:
            recipe.edit(folded.graph)
        model = runtime.core().read_model(folded.SerializeToString())
        if recipe:
            model.reshape([1, 3, *recipe.shape])
    except ModelError:
        raise
    except Exception as error:
        cause = "".join(str(error).strip().splitlines()[-1:])
        raise ModelError(
            f"{_name(source)} is not an ONNX model that takes one NCHW picture of that size: {cause}"
        ) from error
    return model


def folded_model(source: Path | bytes) -> onnx.ModelProto:
    """The model with its weights dequantised, and the picture as its only input.

    SFace's published file lists its own dequantised weights among its inputs, which engines refuse.
    """
    model = onnx.load(source if isinstance(source, Path) else io.BytesIO(source), load_external_data=False)
    graph = model.graph
    # The fingerprint and the cache know a model by this file alone, and would miss new weights beside it.
    if any(map(uses_external_data, graph.initializer)):
        raise ModelError(
            f"{_name(source)} keeps its weights in another file; "
            "join the two with `onnx.save(onnx.load(OLD), NEW)`"
        )
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        if node.op_type in ("Constant", "DequantizeLinear", "Reshape") and all(
            i in weights for i in node.input
        ):
            results: Any = ReferenceEvaluator(node).run(None, {name: weights[name] for name in node.input})
            weights[node.output[0]] = results[0]
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    inputs = [given for given in graph.input if given.name in used and given.name not in weights]
    kept = [numpy_helper.from_array(array, name) for name, array in weights.items() if name in used]
    folded = helper.make_graph(nodes, graph.name, inputs, graph.output, kept)
    return helper.make_model(folded, opset_imports=model.opset_import, ir_version=model.ir_version)


def _quantise(model: Any, inner: tuple[float, float], raw: bool) -> None:
    """Run the wide 1x1 convolutions, which are most of the work, in 8 bits, and store dense layers so.

    If the network takes `raw` pixels, a convolution that reads them runs in 8 bits too.
    """
    for node in model.get_ordered_ops():
        kind = node.get_type_name()
        if kind not in ("Convolution", "MatMul") or node.input_value(1).node.get_type_name() != "Constant":
            continue
        if (weights := node.input_value(1).node.data).dtype != np.float32:
            continue
        if kind == "MatMul":
            node.input(1).replace_source_output(_rounded(weights, 127))
        elif node.input_value(0).node.get_type_name() == "Parameter":
            if raw:
                _quantise_convolution(node, weights, (0, 255))
        elif weights.shape[2:] == (1, 1) and weights.shape[1] >= WIDE:
            _quantise_convolution(node, weights, inner)


def _quantise_convolution(node: Any, weights: Any, span: tuple[float, float]) -> None:
    low, high = map(np.float32, span)
    rounded = runtime.ops().fake_quantize(node.input_value(0), low, high, low, high, 256)
    node.input(0).replace_source_output(rounded.output(0))
    node.input(1).replace_source_output(_rounded(weights, WEIGHT_LEVELS))


def _rounded(weights: Any, levels: int) -> Any:
    ops = runtime.ops()
    step = np.abs(weights).max(axis=tuple(range(1, weights.ndim)), keepdims=True) / levels + 1e-30
    whole = ops.constant(np.rint(weights / step).astype(np.int8))
    return ops.multiply(ops.convert(whole, np.float32), step.astype(np.float32)).output(0)


def _with_preprocessing(model: Any, recipe: Recipe) -> Any:
    ov = runtime.openvino()
    steps = ov.preprocess.PrePostProcessor(model)
    steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
    steps.input().model().set_layout(ov.Layout("NCHW"))
    pixels = steps.input().preprocess().convert_element_type(ov.Type.f32)
    if recipe.bgr:
        pixels.reverse_channels()
    if (recipe.mean, recipe.scale) != (0, 1):
        pixels.mean(recipe.mean).scale(1 / recipe.scale)
    for index in range(len(model.outputs)):
        steps.output(index).tensor().set_element_type(ov.Type.f32)
    return steps.build()
