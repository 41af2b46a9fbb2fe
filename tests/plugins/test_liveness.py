"""A photo that is held up to the camera."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import TensorProto, helper, numpy_helper

import biover
from benchmarks.data import rows
from benchmarks.door.liveness import flat, turning
from biover.testing import check_component
from tests.support.clips import write_clip
from tests.support.people import passport
from tests.support.scenes import FACE_HEIGHT, scene


@pytest.fixture(scope="module")
def door():
    return biover.load("door")


def test_door_takes_defaults_templates_and_is_strict_about_company(door, default):
    assert (door.fingerprint, door.claimant) == (default.fingerprint, "only")


@settings(max_examples=5)
@given(person=st.integers(0, 5), size=st.integers(80, 150), seed=st.integers(0, 99), bent=st.booleans())
def test_the_holders_print_does_not_pass_however_it_moves(door, default, person, size, seed, bent):
    frames = list(flat(passport(person), FACE_HEIGHT, size, np.random.default_rng(seed), bent))
    template = default.enrol(passport(person))
    assert default.verify(template, frames)
    verdict = door.verify(template, frames)
    assert (verdict.outcome, verdict.code) == ("inconclusive", "no_head_turn")
    assert "turn your head" in verdict.reason


def test_a_head_that_turns_passes_and_a_still_one_does_not(door, data, tmp_path):
    sitting = [
        row for row in rows("pointing04", "development") if (row["series"], row["pitch"]) == ("1", "0")
    ]
    front, turned = (next(row["path"] for row in sitting if row["yaw"] == yaw) for yaw in ("0", "30"))
    template = door.enrol(front)
    verdict = door.verify(template, write_clip(tmp_path / "turn.mp4", turning(front, turned, 150), fps=10))
    assert (verdict.code, verdict.condition.measures["parallax"] > 1.5) == ("match", True)
    assert door.verify(template, turning(front, front, 150)).code == "no_head_turn"
    assert door.verify(template, front, turned).code == "no_head_turn"


def test_a_distant_face_is_told_to_come_closer(door):
    frames = [scene((240, 200), [(0, 120, 100, 45)])] * 5
    assert door.verify(door.enrol(passport(0)), frames).code == "too_far_for_liveness"


@pytest.fixture
def classifier(desk):
    """Two logits from the picture's corner: a face is live if the corner is bright."""
    weights = np.zeros((3, 16, 16, 2), np.float32)
    weights[:, 0, 0, 1] = 0.02
    nodes = [helper.make_node("Flatten", ["x"], ["flat"]), helper.make_node("MatMul", ["flat", "w"], ["y"])]
    sides = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
        for name, shape in (("x", [1, 3, 16, 16]), ("y", [1, 2]))
    )
    graph = helper.make_graph(nodes, "spoof", *sides, [numpy_helper.from_array(weights.reshape(-1, 2), "w")])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), "spoof.onnx")

    def load(settings):
        check = f"{{use: anti_spoof, file: spoof.onnx, size: 16, mean: 128, {settings}}}"
        Path("spoof.yaml").write_text(f"extends: default\ncheck: [{check}]")
        return biover.load("spoof.yaml")

    return load


def test_anti_spoof_keeps_a_components_promises(default, classifier):
    check_component("anti_spoof", {"file": "spoof.onnx", "size": 16}, system=default)


@pytest.mark.parametrize("kind", ["still", "clip"])
@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ("margin: 0.3", "match"),
        ("margin: 1.5", "spoof"),
        ("margin: 1.5, live_class: 0", "match"),
        ("margin: 0.3, threshold: 0.9999999", "spoof"),
    ],
)
def test_a_users_classifier_decides_from_yaml_alone(default, classifier, settings, code, kind):
    frame = scene((400, 400), [(0, 200, 200, 80)])
    frame[:70] = 0  # the bezel of a screen, which only a wide crop shows
    probe = frame if kind == "still" else [frame] * 3
    assert classifier(settings).verify(default.enrol(passport(0)), probe).code == code


@pytest.mark.parametrize("settings", ["live_class: 2", "output: probabilities"])
def test_a_classifier_that_does_not_fit_its_settings_is_an_error(default, classifier, settings):
    with pytest.raises(biover.ConfigError, match="anti_spoof's model"):
        classifier(settings).verify(default.enrol(passport(0)), "door.jpg")
