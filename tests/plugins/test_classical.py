"""The system that needs no download."""

from dataclasses import replace

import cv2
import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biover
from benchmarks import trials
from benchmarks.data import write_list
from biover import Detection, InputError
from biover.media.lists import read_samples
from biover.toolkit import histograms
from biover.training import ListTraining
from biover_plugins.classical.detector import GradientScan
from tests.support.people import face, generator, passport, snapshot


@pytest.fixture(scope="module")
def classical():
    return biover.load("classical")


def turned(person, amount):
    return generator().render(generator().evolve(face(person), {"pose": amount}), 280).image


def test_it_verifies_with_no_model_file(run, tmp_path, monkeypatch):
    monkeypatch.setenv("BIOVER_MODELS", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for name, image in {"a.png": passport(0), "b.png": snapshot(0)}.items():
        PIL.Image.fromarray(image).save(tmp_path / name)
    assert run("compare", "a.png", "b.png", "--config", "classical", cwd=tmp_path).returncode == 0


def test_each_person_matches_themselves_alone(classical):
    templates = [classical.enrol(passport(person)) for person in range(5)]
    captures = [classical.observe(snapshot(person)) for person in range(5)]
    assert np.array_equal(classical.decide(templates, captures).matches, np.eye(5))


@pytest.mark.parametrize("side", [-1, 1])
def test_a_turned_probe_is_closest_to_its_own_passport(classical, side):
    templates = [classical.enrol(passport(person)) for person in range(4)]
    captures = [classical.observe(turned(person, 0.8 * side)) for person in range(4)]
    assert all(side * capture.tracks[0].features.condition.yaw > 5 for capture in captures)
    assert classical.decide(templates, captures).score.argmax(axis=0).tolist() == [0, 1, 2, 3]


def test_each_synthesised_view_seen_as_a_probe_is_closest_to_its_own_passport(classical):
    portraits = [classical.portrait(passport(person)) for person in range(4)]
    references = [classical.enrol(portrait).features for portrait in portraits]
    for person, portrait in enumerate(portraits):
        probes = [classical.pipeline.extract([replace(view, view="")]) for view in classical.views(portrait)]
        assert classical.pipeline.compare(references, probes).argmax(axis=0).tolist() == [person] * 5


@pytest.mark.parametrize(("height", "roll"), [(30, 0), (60, -20), (150, 20), (500, 0)])
def test_landmarks_follow_the_face_at_any_size_and_place(classical, default, height, roll):
    true = default.pipeline.detect(passport(1))[0]
    matrix = cv2.getRotationMatrix2D(true.box.centre, roll, height / true.box.height)
    matrix[:, 2] += np.subtract((400, 260), true.box.centre)
    soft = cv2.GaussianBlur(passport(1), (0, 0), 0.3 * true.box.height / height)
    (found,) = classical.pipeline.detect(
        cv2.warpAffine(soft, matrix, (640, 520), borderValue=(200, 200, 200))
    )
    assert abs(found.landmarks - (true.landmarks @ matrix[:, :2].T + matrix[:, 2])).max() < 0.07 * height
    assert found.box.height == pytest.approx(height, rel=0.25)


def test_it_finds_a_face_that_fills_the_picture_and_each_of_a_crowd(classical):
    rows, columns = classical.pipeline.detect(passport(2))[0].box.window(420, 540)
    assert len(classical.pipeline.detect(passport(2)[rows, columns])) == 1
    assert len(classical.pipeline.detect(np.hstack([snapshot(person) for person in range(6)]))) == 6


@pytest.mark.parametrize("shape", [(1, 1), (21, 900), (900, 21), (64, 64), (240, 320)])
def test_a_picture_with_no_face_is_inconclusive(classical, shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    ramp = np.linspace(0, 255, noise.size).astype(np.uint8).reshape(noise.shape)
    for picture in (noise, ramp, np.zeros_like(noise), cv2.GaussianBlur(noise, (0, 0), 2)):
        assert not classical.pipeline.detect(picture)


@pytest.mark.parametrize("missing", [[2], [2, 3, 4]])
def test_the_aligner_places_missing_landmarks_on_a_turned_face(classical, missing):
    image = turned(0, 1)
    whole = classical.pipeline.detect(image)[0]
    points = whole.landmarks.copy()
    points[missing] = np.nan
    found, completed = classical.pipeline.align(image, [whole, Detection.at(points)])
    assert abs(completed.landmarks - found.landmarks).max() < 7
    assert completed.condition.yaw == pytest.approx(found.condition.yaw, abs=6)


@given(st.integers(1, 3), st.integers(1, 40), st.integers(1, 70))
def test_histograms_ignore_the_batch_and_the_contrast_and_mirror_with_the_picture(count, rows, columns):
    images = np.random.default_rng(rows).uniform(0, 100, (count, 4 * rows, 4 * columns))
    cells = histograms(images, floor=0)
    assert cells.shape == (count, 8, rows, columns)
    assert np.allclose(histograms(2 * images[-1:] + 30, floor=0), cells[-1:], atol=2e-3)
    assert np.allclose(
        histograms(images[..., ::-1], floor=0)[:, (4 - np.arange(8)) % 8, :, ::-1], cells, atol=2e-3
    )


def own_list(folder, people, detector=None):
    entries = []
    for person in range(people):
        for name, image in {"a": passport(person), "b": snapshot(person)}.items():
            PIL.Image.fromarray(image).save(folder / f"{person}{name}.jpg")
            entries.append({"path": f"{person}{name}.jpg", "subject": person, "yaw": 0})
            for mark, (x, y) in zip(
                biover.LANDMARKS, detector(image)[0].landmarks if detector else (), strict=False
            ):
                entries[-1] |= {f"{mark}_x": x, f"{mark}_y": y}
    (folder / "own.yaml").write_text(
        "extends: classical\naugment: []\nscore: {use: gmm_join, variance: 0.05}"
    )
    return folder / "own.yaml", write_list(folder / "people.csv", entries)


def test_training_on_a_list_without_landmarks_keeps_the_detector(classical, tmp_path):
    system = biover.train(*own_list(tmp_path, 4))
    found, shipped = (one.pipeline.detect(passport(9))[0] for one in (system, classical))
    assert np.array_equal(found.landmarks, shipped.landmarks)
    template = system.enrol(passport(9))
    assert system.verify(template, snapshot(9)).score > system.verify(template, snapshot(8)).score


def test_training_on_landmarks_teaches_a_new_detector(classical, tmp_path):
    _, listed = own_list(tmp_path, 10, classical.pipeline.detect)
    detector = GradientScan()
    detector.fit(ListTraining(read_samples(listed)))
    true = classical.pipeline.detect(passport(15))[0]
    found = max(detector.detect(passport(15)), key=lambda one: one.confidence)
    assert 0 < abs(found.landmarks - true.landmarks).mean() < 0.05 * true.box.height


def test_training_needs_several_people(tmp_path):
    with pytest.raises(InputError, match="at least 3 people"):
        biover.train(*own_list(tmp_path, 2))


def test_it_meets_its_targets_on_unseen_london_people(classical, data, tmp_path):
    listed = trials.london(tmp_path, "test", views=["frontal", "three-quarter"], sizes=[None])
    figures = biover.evaluate(classical, listed).as_dict()
    eers = {view: one["eer"]["value"] for view, one in figures["conditions"]["view"]["groups"].items()}
    assert eers["frontal"] <= 0.02
    assert eers["three-quarter"] <= 0.07


def test_a_sweep_finds_a_small_face_beside_a_large_one(classical):
    picture = np.hstack([passport(0), np.full((540, 200, 3), 200, np.uint8)])
    picture[200:290, 480:550] = cv2.resize(passport(1), (70, 90), interpolation=cv2.INTER_AREA)
    assert (len(classical.pipeline.detect(picture)), len(classical.pipeline.sweep(picture))) == (1, 2)


def test_frames_link_to_their_own_person(classical):
    known, same, other = (
        classical.observe(one).tracks[0].features for one in (passport(0), snapshot(0), snapshot(1))
    )
    assert classical.pipeline.link(known, same, False) >= 0 > classical.pipeline.link(known, other, False)
