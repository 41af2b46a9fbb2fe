"""A user's own network in `onnx` and `onnx_map`, and the cache of compiled ones."""

import os
import time
from pathlib import Path

import numpy as np
import onnx
import PIL.Image
import pytest
from onnx import helper, numpy_helper

import biover
from benchmarks.data import write_list
from tests.support.people import passport, snapshot
from tests.support.scenes import scene

DAY = 24 * 3600


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def save_network(dtype=np.float32, **options):
    """One convolution, whose `map` has 7 by 4 cells and a channel that never fires."""
    weights = np.random.default_rng(0).normal(0, 0.01, (8, 3, 16, 28))
    weights[0] = -np.abs(weights[0])
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    nodes = [
        helper.make_node("Conv", ["picture", "weights"], ["sums"], strides=(16, 28)),
        helper.make_node("Relu", ["sums"], ["map"]),
        helper.make_node("Flatten", ["map"], ["embedding"]),
    ]
    graph = helper.make_graph(
        nodes,
        "own",
        [helper.make_tensor_value_info("picture", kind, ["batch", 3, 112, 112])],
        [helper.make_tensor_value_info("embedding", kind, ["batch", 224])],
        [numpy_helper.from_array(weights.astype(dtype), "weights")],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), "own.onnx", **options)


def config(extract):
    (path := Path("system.yaml")).write_text(
        "preprocess: {detect: {use: yunet}, align: {use: five_point}}\n"
        f"extract: {{{extract}}}\nscore: {{use: cosine}}\n"
    )
    return path


def describe(extract):
    face = biover.Face(passport(0)[200:312, 150:262], np.zeros((5, 2)), biover.Condition(0, 0, 112, 1))
    return biover.load(config(extract)).pipeline.extract([face]).vectors


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ("model: arcface.onnx", "write `file: arcface.onnx`"),
        ("file: .", "is a folder"),
        ("int8_range: [0, 0]", "must rise"),
        ("int8_range: [10, -4]", "must rise"),
    ],
)
def test_a_mistaken_parameter_is_refused_on_loading(parameters, message):
    with pytest.raises(biover.ConfigError, match=message):
        biover.load(config(f"use: onnx, {parameters}"))


def test_weights_that_the_fingerprint_would_miss_are_refused_until_they_are_joined():
    save_network(save_as_external_data=True, location="own.data")
    with pytest.raises(biover.ModelError, match="weights in another file"):
        describe("use: onnx, file: own.onnx")
    onnx.save(onnx.load("own.onnx"), "joined.onnx")
    assert describe("use: onnx, file: joined.onnx").shape == (1, 224)


def test_a_half_precision_file_gives_the_features_of_a_full_one():
    save_network()
    full = describe("use: onnx, file: own.onnx")
    save_network(np.float16)
    half = describe("use: onnx, file: own.onnx, int8_range: [0, 5]")
    assert half == pytest.approx(full, abs=0.02 * float(full.max()))


def test_an_oblong_half_precision_map_with_a_dead_channel_is_learnt():
    save_network(np.float16)
    rows = []
    for person in range(3):
        for picture in passport(person), scene((100, 100), [(person, 50, 50, 30)]):
            rows.append({"path": f"{len(rows)}.png", "subject": person})
            PIL.Image.fromarray(picture).save(rows[-1]["path"])
    listed = write_list(Path("people.csv"), rows)
    system = biover.train(config("use: onnx_map, file: own.onnx, tensor: map"), listed)
    template = system.enrol(passport(0))
    assert system.verify(template, snapshot(0)).score > system.verify(template, snapshot(1)).score


def test_compiling_clears_the_cache_of_what_has_long_gone_unread():
    (cache := Path("cache/biover")).mkdir(parents=True)
    for name, days in {"old.blob": 40, "recent.blob": 20, "old.txt": 40}.items():
        (cache / name).touch()
        os.utime(cache / name, (time.time() - days * DAY, 0))
    save_network()
    describe("use: onnx, file: own.onnx")
    assert [(cache / name).exists() for name in ("old.blob", "recent.blob", "old.txt")] == [False, True, True]
