"""`biover adopt`: a system about the user's own ONNX embedder."""

import json

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import biover
from benchmarks.data import rows, write_list
from tests.support.people import passport, snapshot


@pytest.fixture
def faces(data, tmp_path):
    photos = ({key: row[key] for key in ("path", "subject")} for row in rows("fairface", "development")[:200])
    return write_list(tmp_path / "faces.csv", photos)


def save(model, path):
    onnx.save(model, path)
    return path


def test_it_finds_the_networks_shape_and_channels_and_gives_verdicts(cli, faces, tmp_path):
    # `embedded`'s network, changed to take its channels in the other order.
    model = onnx.load_from_string(biover.load("embedded").pipeline.extractor.state()["embedder"].tobytes())
    for node in model.graph.node:
        node.input[:] = ["rgb" if name == "pixels" else name for name in node.input]
    model.graph.initializer.append(numpy_helper.from_array(np.array([2, 1, 0]), "order"))
    model.graph.node.insert(0, helper.make_node("Gather", ["pixels", "order"], ["rgb"], axis=1))
    for dimension in model.graph.input[0].type.tensor_type.shape.dim[2:]:
        dimension.dim_value = 56
    out = tmp_path / "own.biover"
    done = cli("adopt", save(model, tmp_path / "own.onnx"), faces, "--out", out, "--fmr", "1%", "--json")
    found = json.loads(done.stdout)
    assert (found["size"], found["channels"], found["scale"], found["target_fmr"]) == (56, "bgr", 1, 0.01)
    system = biover.load(out)
    assert (
        system.pipeline.layout(system.enrol(passport(0)).features.vectors.shape[1])["embedding"].stop == 128
    )
    assert not system.pipeline.normaliser.untrained
    assert system.compare(passport(0), snapshot(0))
    assert system.compare(passport(0), snapshot(1)).verdict.outcome == "inconclusive"


@pytest.mark.parametrize(
    ("node", "words"), [("Relu", "is no embedder"), ("GlobalAveragePool", "does not tell faces apart")]
)
def test_another_kind_of_network_is_refused(faces, tmp_path, node, words):
    pixels = helper.make_tensor_value_info("pixels", onnx.TensorProto.FLOAT, [1, 3, 112, 112])
    output = helper.make_tensor_value_info("out", onnx.TensorProto.FLOAT, None)
    graph = helper.make_graph([helper.make_node(node, ["pixels"], ["out"])], "other", [pixels], [output])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])
    with pytest.raises(biover.BioverError, match=words):
        biover.adopt(save(model, tmp_path / "other.onnx"), faces)


def test_too_few_faces_are_refused(desk):
    with pytest.raises(biover.InputError, match="holds 4 pictures; give 200"):
        biover.adopt(biover.model_path("sface"), desk)
