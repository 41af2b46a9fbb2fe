"""Scores don't drift, and what an earlier release stored opens whole."""

import json
import shutil

import numpy as np
import pytest

import biover
from biover.gallery import systems
from biover.storage import archive
from tests.golden import GALLERY_KEY, GOLDEN

EXPECTED = json.loads((GOLDEN / "scores.json").read_text())
TOLERANCE = 0.02  # of a system's largest score; processors sum in different orders


@pytest.fixture(autouse=True)
def _in_float32(monkeypatch):
    monkeypatch.setenv("BIOVER_PRECISION", "f32")


def assert_scores(name, score):
    expected = EXPECTED[name]["scores"]
    scores = {probe: score(*(GOLDEN / file for file in probe.split("+"))) for probe in expected}
    assert scores == pytest.approx(expected, abs=TOLERANCE * max(filter(None, expected.values())))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_system_keeps_its_fingerprint_and_scores(name):
    system = biover.load(GOLDEN / name if name.endswith(".biover") else name)
    template = system.enrol(GOLDEN / "passport.jpg")
    assert system.fingerprint == biover.load(system.to_bytes()).fingerprint == EXPECTED[name]["fingerprint"]

    def best_score(*probes):
        """Which of several people a verdict names is up to the calibration, which may change."""
        people = [track.features for track in system.observe(*probes).tracks]
        return system.pipeline.compare([template.features], people).max() if people else None

    assert_scores(name, best_score)


def test_a_trained_system_keeps_its_calibration():
    system = biover.load(GOLDEN / "site.biover")
    template = system.enrol(GOLDEN / "passport.jpg")
    assert system.target_fmr == 0.1
    assert system.verify(template, GOLDEN / "holder.jpg")
    assert not system.verify(template, GOLDEN / "stranger.jpg")


def test_a_template_gives_the_same_scores():
    system, template = biover.load("default"), biover.Template.load(GOLDEN / "default.template")
    assert_scores("default", lambda *probes: system.verify(template, *probes).score)


@pytest.fixture
def gallery(tmp_path, monkeypatch):
    monkeypatch.setenv("BIOVER_KEY", GALLERY_KEY)
    with biover.Gallery.open(shutil.copy(GOLDEN / "gallery.db", tmp_path)) as opened:
        yield opened


def test_a_gallery_opens_whole(gallery):
    ada, bob = gallery.entries()
    assert (ada.id, ada.portraits, ada.expires.year) == ("ada", 1, 2099)
    assert (bob.id, bob.portraits, bob.expires) == ("bob", 0, None)
    trail = [(event.action, event.id, event.outcome) for event in gallery.audit()]
    assert trail == [("enrol", "ada", None), ("enrol", "bob", None), ("verify", "ada", "match")]
    assert gallery.reference("ada", portrait=True).portrait.image.size
    assert gallery.system.target_fmr == 0.0005


def test_a_gallery_gives_the_same_scores(gallery):
    assert_scores("default", lambda *probes: gallery.verify("ada", *probes).score)
    assert gallery.verify("bob", GOLDEN / "stranger.jpg")
    assert not gallery.verify("bob", GOLDEN / "holder.jpg")


def test_a_gallery_gets_the_corrected_rate_and_the_reference_check(gallery):
    today = biover.load("default")
    for id in "ada", "bob":
        expected = today.verify(gallery.reference(id).template, GOLDEN / "turned-36px.jpg", fmr=0.0005)
        assert gallery.verify(id, GOLDEN / "turned-36px.jpg").fmr == pytest.approx(expected.fmr)
    photo = biover.read_image(GOLDEN / "passport.jpg")
    with pytest.raises(biover.AcquisitionError, match="mask"):
        gallery.enrol(
            "eve", biover.alter(photo, today.pipeline.detect(photo)[0], "mask", np.random.default_rng(2))
        )


def test_an_owners_calibration_of_a_shipped_system_is_kept_above_the_cohorts(gallery):
    with gallery._store.records() as records:
        header, arrays = archive.unpack("trained system", systems._read(records), "the gallery's system")
    arrays["5/quantiles.median"] = (
        arrays["5/quantiles.median"] + np.eye(35)[0]
    )  # as if strangers scored higher
    strict = biover.load(archive.pack("trained system", header, arrays))
    assert not strict.pipeline.normaliser.untrained
    assert gallery.verify("ada", GOLDEN / "holder.jpg")
    assert not strict.verify(gallery.reference("ada").template, GOLDEN / "holder.jpg")
