"""Where `yunet` places a face, and the regression that corrects it."""

import cv2
import numpy as np
import PIL.Image
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import biover
from benchmarks.data import rows, write_list
from tests.conftest import ROOT
from tests.support.people import passport
from tests.support.scenes import FACE_CENTRE, FACE_HEIGHT, scene

PLAIN = """
preprocess:
  detect: {use: yunet, regression: %s}
  align: {use: five_point}
extract: {use: onnx}
score: {use: cosine}
"""


def error(system, person, height, roll):
    """How far the landmarks of a shrunk, rolled copy lie from those of the photo, in face heights."""
    (original,) = system.pipeline.detect(passport(person))
    blurred = cv2.GaussianBlur(passport(person), (0, 0), 0.4 * FACE_HEIGHT / height)
    matrix = cv2.getRotationMatrix2D(FACE_CENTRE, roll, height / FACE_HEIGHT)
    matrix[:, 2] += height - np.array(FACE_CENTRE)
    copy = cv2.warpAffine(blurred, matrix, (2 * height, 2 * height), borderMode=cv2.BORDER_REPLICATE)
    (found,) = system.pipeline.detect(copy)
    expected = original.landmarks @ matrix[:, :2].T + matrix[:, 2]
    return np.linalg.norm(found.landmarks - expected, axis=1).mean() / height


@settings(max_examples=40)
@given(person=st.integers(0, 3), height=st.integers(36, 250), roll=st.floats(-35, 35))
def test_landmarks_follow_a_face_that_shrinks_and_tilts(default, person, height, roll):
    assert error(default, person, height, roll) < 0.04


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080), (1900, 1000)])
def test_a_frame_of_a_usual_size_gives_the_landmarks_that_its_crop_does(default, size):
    frame = scene(size, [(1, 900, 500, 48)])
    (whole,), (part,) = (default.pipeline.detect(picture) for picture in (frame, frame[450:550, 850:950]))
    assert whole.landmarks == pytest.approx(part.landmarks + np.array([850, 450]), abs=2)


def test_a_regression_trained_on_other_photos_corrects_landmarks_and_is_saved_with_its_system(data, tmp_path):
    photos = rows("london", "development")[::40]
    listed = write_list(
        tmp_path / "photos.csv", ({key: row[key] for key in ("path", "subject")} for row in photos)
    )
    (tmp_path / "model.yaml").write_text("use: landmark_regression\n")
    biover.train(tmp_path / "model.yaml", listed).save(tmp_path / "own.biover")
    (config := tmp_path / "system.yaml").write_text(PLAIN % "own.biover")
    system = biover.load(config)
    # From so few photos, one face's error varies threefold with the seed. Uncorrected, the mean is 0.035.
    errors = [error(system, person, 48, roll) for person in range(4) for roll in (-15, -10, 10, 15)]
    assert np.mean(errors) < 0.025
    assert biover.load(system.to_bytes()).fingerprint == system.fingerprint


def test_a_system_keeps_its_regression_when_the_shipped_one_changes(default, monkeypatch, tmp_path):
    monkeypatch.setattr("biover_plugins.detection.yunet.SHIPPED", tmp_path / "gone.biover")
    (found,), (expected,) = (one.pipeline.detect(passport(0)) for one in (biover.load(), default))
    assert np.array_equal(found.landmarks, expected.landmarks)


def test_frontal_photos_alone_teach_no_regression(tmp_path):
    PIL.Image.fromarray(passport(0)).save(photo := tmp_path / "0.png")
    (tmp_path / "model.yaml").write_text("use: landmark_regression\ncopies: 1\n")
    with pytest.raises(biover.InputError, match="both frontal and turned"):
        biover.train(
            tmp_path / "model.yaml", write_list(tmp_path / "one.csv", [{"path": photo, "subject": "0"}])
        )


def test_another_kind_of_model_is_refused(tmp_path):
    other = ROOT / "plugins/biover_plugins/prototypes/face_space.biover"
    (config := tmp_path / "system.yaml").write_text(PLAIN % other)
    with pytest.raises(biover.ConfigError, match="another kind of model"):
        biover.load(config)


def test_a_face_beside_a_larger_one_is_placed_as_well_as_in_a_crop_of_its_own(default):
    errors = []
    for x, y, height, person in (
        np.random.default_rng(0).integers((700, 100, 60, 0), (1200, 620, 100, 6), (40, 4)).tolist()
    ):
        frame = scene((1280, 720), [(6, 350, 300, 220), (person, x, y, height)])
        *_, beside = default.pipeline.detect(frame)
        (alone,) = default.pipeline.detect(frame[y - 80 : y + 80, x - 80 : x + 80])
        errors.append(np.linalg.norm(beside.landmarks - alone.landmarks - (x - 80, y - 80), axis=1) / height)
    assert np.mean(errors) < 0.025
