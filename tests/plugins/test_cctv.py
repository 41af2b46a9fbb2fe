"""Small, turned and crowded stills, and the parts that `default` scores them with."""

import dataclasses
import io

import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biover
from benchmarks import trials
from benchmarks.data import write_list
from biover.simulation.cctv import simulate_probe
from tests.support.people import passport, snapshot
from tests.support.scenes import scene


@pytest.fixture(scope="module")
def templates(default):
    return [default.enrol(passport(person)) for person in range(4)]


@pytest.mark.parametrize("height", [20, 48, 130, 420])
@pytest.mark.parametrize("size", [(640, 480), (1920, 1080)])
def test_a_face_is_found_at_any_size(default, size, height):
    (track,) = default.observe(scene(size, [(0, 300, 240, height)])).tracks
    assert track.box.centre == pytest.approx((300, 240), abs=0.2 * height)
    assert track.features.condition.size == pytest.approx(height, rel=0.3)


def test_a_face_that_fills_the_picture_matches(default, templates):
    assert default.verify(templates[0], passport(0)[150:430, 105:315])


def test_a_face_across_the_seam_of_a_very_large_picture_is_found_once(default):
    assert len(default.observe(scene((4400, 400), [(0, 1980, 200, 22)])).tracks) == 1


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (48, 48), (480, 640)])
def test_a_blank_picture_is_inconclusive(default, templates, shape):
    verdict = default.verify(templates[0], np.full((*shape, 3), 128, np.uint8))
    assert (verdict.outcome, verdict.score, bool(verdict)) == ("inconclusive", None, False)


def test_a_cctv_probe_matches_its_holder_alone(default, templates):
    probe = simulate_probe(passport(2), 300, 40, np.random.default_rng(0))
    assert [bool(default.verify(template, probe)) for template in templates] == [False, False, True, False]


def test_each_person_in_view_raises_the_stated_fmr(default, templates):
    group = scene((900, 300), [(person, 150 + 300 * person, 150, 90) for person in range(3)])
    everyone = default.verify(templates[1], group)
    alone = default.verify(templates[1], group, region=(350, 50, 200, 200))
    assert ("group of strangers" in everyone.reason, "group" in alone.reason) == (True, False)
    assert (everyone.outcome, everyone.people, alone.people) == ("match", 3, 1)
    assert everyone.box.contains(450, 150)
    assert everyone.fmr == pytest.approx(3 * alone.fmr)
    assert default.verify(templates[1], group, region=(50, 50, 200, 200)).outcome == "no_match"


def test_a_crowd_too_large_for_the_target_is_inconclusive(default, templates):
    crowd = scene((1200, 600), [(n % 12, 100 + 200 * (n % 6), 75 + 150 * (n // 6), 60) for n in range(24)])
    verdict = default.verify(templates[0], crowd, fmr=0.0005)
    assert verdict.outcome == "inconclusive"
    assert verdict.code == "too_many_people"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"region": (900, 900, 50, 50)}, "outside the probe"),
        ({"region": (0, 0, 0, 50)}, "at least 1"),
        ({"region": (0, 0, float("nan"), 50)}, "a region is"),
        ({"eyes": [(900, 10), (950, 10)]}, "outside the probe"),
        ({"eyes": [(90, 10), (150,)]}, "two .x, y. points"),
        ({"eyes": [(90, 10), (150, 10), *[(np.inf, 50)] * 3]}, "two .x, y. points"),
        ({"eyes": [(90, 10), (150, 10)], "region": (0, 0, 9, 9)}, "not both"),
    ],
)
def test_a_selection_that_cannot_be_meant_is_refused(default, templates, options, message):
    with pytest.raises(biover.InputError, match=message):
        default.verify(templates[0], snapshot(0), **options)


@pytest.mark.parametrize("options", [{}, {"optimize": True}, {"progressive": True}])
def test_a_jpeg_that_was_copied_as_text_is_refused(default, templates, options):
    PIL.Image.fromarray(snapshot(0)).save(file := io.BytesIO(), "JPEG", **options)
    with pytest.raises(biover.InputError, match="copied as text"):
        default.verify(templates[0], file.getvalue().replace(b"\n", b"\r\n"))


def test_a_template_holds_a_low_resolution_view_in_under_16_kb(templates):
    assert templates[0].features.views == ("", "24px")
    assert len(templates[0].to_bytes()) < 16_000


@given(size=st.floats(14, 400), yaw=st.floats(-90, 90), copies=st.integers(2, 8))
def test_repeating_a_frame_or_a_photo_adds_no_evidence(default, templates, size, yaw, copies):
    reference, frame = templates[0].features, templates[1].features.take([0])
    frame = dataclasses.replace(frame, conditions=(biover.Condition(yaw, 0, size, 0.5),))
    references = [reference, biover.Features.concatenate([reference] * copies)]
    scores = default.pipeline.compare(references, [frame, biover.Features.concatenate([frame] * copies)])
    assert scores == pytest.approx(np.full((2, 2), scores[0, 0]))


def test_a_template_made_at_one_precision_verifies_at_another(default, templates, monkeypatch):
    usual = default.verify(templates[0], snapshot(0))
    monkeypatch.setenv("BIOVER_PRECISION", "f32")
    exact = biover.load().verify(templates[0], snapshot(0))
    assert exact.outcome == "match"
    assert exact.score == pytest.approx(usual.score, abs=0.03)


def test_a_damaged_or_unwritable_cache_changes_no_score(default, templates, monkeypatch, tmp_path):
    expected = default.verify(templates[0], snapshot(0)).score
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert biover.load().verify(templates[0], snapshot(0)).score == expected
    blobs = list(tmp_path.glob("biover/*.blob"))
    for blob in blobs:
        data = bytearray(blob.read_bytes())
        data[len(data) // 2 : len(data) // 2 + 4096] = bytes(4096)
        blob.write_bytes(data)
    assert blobs
    assert biover.load().verify(templates[0], snapshot(0)).score == expected
    monkeypatch.setenv("XDG_CACHE_HOME", str(blobs[0]))
    assert biover.load().verify(templates[0], snapshot(0)).score == expected


def test_unseen_london_people_are_accepted_and_strangers_are_not(default, data, tmp_path):
    listed = trials.london(tmp_path, "test", views=("frontal", "three-quarter"), sizes=[None])
    evaluation = biover.evaluate(default, listed)
    assert not evaluation.warnings
    assert evaluation.overall.figures["frr"].value <= 0.01
    assert evaluation.overall.figures["far"].value <= 0.002


def test_a_still_with_the_comb_of_interlacing_scores_as_a_slightly_blurred_one(default, templates):
    first, second = (scene((200, 160), [(0, x, 80, 48)]) for x in (100, 103))
    combed = first.copy()
    combed[::2] = second[::2]
    verdict = default.verify(templates[0], combed)
    as_it_is = default.verify(templates[0], combed, eyes=default.pipeline.detect(combed)[0].landmarks)
    assert verdict.outcome == "match"
    assert verdict.score > as_it_is.score + 0.05


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_probe_on_its_side_scores_as_an_upright_one(default, templates, quarters):
    picture = scene((480, 400), [(0, 170, 190, 160)])
    mark = np.zeros(picture.shape[:2])
    mark[190, 170] = 1
    (y, x), turned = np.argwhere(np.rot90(mark, quarters))[0], np.rot90(picture, quarters)
    verdict = default.verify(templates[0], turned)
    assert verdict.score == default.verify(templates[0], picture).score
    assert verdict.box.centre == pytest.approx((x, y), abs=25)


def test_training_on_clean_frontals_alone_keeps_the_channels_and_refits_the_means(default, tmp_path, caplog):
    rows = [{"path": tmp_path / f"{person}.png", "subject": person} for person in range(4)]
    for row in rows:
        PIL.Image.fromarray(passport(row["subject"])).save(row["path"])
    config = tmp_path / "few.yaml"
    config.write_text("extends: default\nscore: {impostors: {count: 4}}\n")
    trained = biover.train(config, write_list(tmp_path / "people.csv", rows))
    assert "keeps what it had learnt" in caplog.text
    holder, stranger = (trained.verify(trained.enrol(passport(person)), snapshot(5)) for person in (5, 6))
    assert holder.outcome == "inconclusive"
    assert holder.score > stranger.score + 0.3
    assert trained.fingerprint != default.fingerprint
