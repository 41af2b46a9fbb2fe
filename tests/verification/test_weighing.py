"""How people, frames and poses are weighed in one verdict."""

import dataclasses
import math

import numpy as np
import pytest

import biover
from tests.support.clips import write_clip
from tests.support.people import face, generator, passport, snapshot
from tests.support.scenes import scene


@pytest.fixture(scope="module")
def template(default):
    return default.enrol(passport(0))


def test_each_further_person_raises_the_fmr_and_dilutes_the_likelihood_ratio(default, template):
    crowd = default.observe(np.hstack([snapshot(person) for person in range(3)]))
    together = default.judge(template, crowd)
    claimant = tuple(track for track in crowd.tracks if track.box == together.box)
    alone = default.judge(template, dataclasses.replace(crowd, tracks=claimant))
    assert together.people == 3
    assert together.fmr == pytest.approx(3 * alone.fmr)
    assert together.log10_lr == pytest.approx(alone.log10_lr - math.log10(3))


def test_a_large_frontal_frame_outweighs_a_tiny_turned_one(default, template):
    holder, stranger = (default.observe(snapshot(person)).tracks[0].features for person in (0, 1))
    poor = dataclasses.replace(stranger, conditions=(biover.Condition(60, 0, 24, 0.2),))
    alone, fused = default.pipeline.compare(
        [template.features], [holder, holder.concatenate([holder, poor])]
    )[0]
    assert fused == pytest.approx(alone, abs=0.02)


def test_a_face_turned_left_has_the_features_of_its_mirror_image(default):
    picture = generator().render(generator().evolve(face(0), {"pose": "right"})).image
    aligned = default.portrait(picture).face
    right = dataclasses.replace(aligned, condition=dataclasses.replace(aligned.condition, yaw=40))
    left = dataclasses.replace(
        right, image=right.image[:, ::-1].copy(), condition=dataclasses.replace(right.condition, yaw=-40)
    )
    assert np.allclose(*default.pipeline.extract([left, right]).vectors, atol=1e-4)


@pytest.mark.parametrize(("confidence", "people"), [(0.78, 0), (0.86, 1)])
def test_a_clip_drops_a_face_of_which_yunet_is_unsure(default, monkeypatch, tmp_path, confidence, people):
    detector = type(default.pipeline.detector.instance)
    detect = detector.detect

    def unsure(self, image):
        return [dataclasses.replace(found, confidence=confidence) for found in detect(self, image)]

    monkeypatch.setattr(detector, "detect", unsure)
    frame = scene((240, 200), [(0, 120, 100, 56)])
    assert len(default.observe(write_clip(tmp_path / "door.mp4", [frame] * 5)).tracks) == people
    assert len(default.observe(frame).tracks) == 1
