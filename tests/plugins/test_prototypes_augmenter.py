"""Smiling and turned views, as a stage of a system."""

import numpy as np
import pytest

import biover
from tests.plugins.test_prototypes import difference, embed
from tests.support.people import face, generator, passport

CONFIG = """
preprocess: {detect: {use: yunet}, align: {%s}}
augment: [{use: parallel_deformation, %s}]
extract: {use: onnx, model: sface}
score: {use: cosine}
"""


@pytest.fixture
def system(tmp_path):
    def load(align="use: five_point", settings=""):
        (tmp_path / "system.yaml").write_text(CONFIG % (align, settings))
        return biover.load(tmp_path / "system.yaml")

    return load


@pytest.mark.parametrize(("align", "settings"), [("use: five_point", ""), ("use: eyes", "aligned_by: eyes")])
def test_views_lie_where_the_aligner_puts_the_same_face_in_that_pose(system, align, settings):
    pipeline, g = system(align, settings).pipeline, generator()

    def aligned(levels):
        image, landmarks = g.render(g.evolve(face(0), levels))
        return pipeline.align(image, [biover.Detection.at(landmarks)])[0]

    portrait, *views = pipeline.augment(aligned({}))
    assert [view.view for view in views] == ["smile", "yaw-30", "yaw+30"]
    assert [round(view.condition.yaw - portrait.condition.yaw) for view in views] == [0, -30, 30]
    for view, real in zip(
        views, map(aligned, [{"smile": 0.6}, {"pose": -0.75}, {"pose": 0.75}]), strict=True
    ):
        assert np.abs(view.landmarks - real.landmarks).max() < 1.5
        assert difference(view.image, real.image) < 0.7 * difference(portrait.image, real.image)


def test_views_keep_the_identity(system):
    augmented = system()
    vectors = augmented.enrol(passport(0)).features.vectors
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert (vectors @ embed(augmented, passport(0))).min() > 0.7
    assert (vectors @ embed(augmented, passport(1))).max() < 0.25


def test_a_saved_system_carries_the_small_state_itself(system, monkeypatch):
    original = system()
    saved, expected = original.to_bytes(), original.enrol(passport(0)).features.vectors
    assert len(saved) < 1_400_000
    monkeypatch.setattr("biover_plugins.prototypes.augmenter.open_space", None)
    assert np.array_equal(biover.load(saved).enrol(passport(0)).features.vectors, expected)
