"""The stated rate among strangers who resemble each other, and calibrating with and on a cohort."""

import logging
import shutil
from pathlib import Path

import numpy as np
import pytest

import biover
from benchmarks.data import group, rows
from benchmarks.fairness import pairs
from biover.workers import map_items
from tests.support.people import passport, snapshot, write_trials


def rate(system, images):
    """How often one of these strangers passes as another."""
    references = list(map_items(pairs.enrol, system, images))
    captures = list(map_items(pairs.observe, system, images))
    return pairs.passes(system, references, captures, ~np.eye(len(images), dtype=bool)).mean()


@pytest.fixture(scope="module")
def infants(data):
    return [pairs.photo(row) for row in rows("fairface", "test") if group(row) == "0-2"][:50]


def test_infants_seldom_pass_as_each_other(default, infants):
    """Without a cohort, three in four did."""
    assert rate(default, infants) < 0.01


def test_strangers_in_the_same_glasses_seldom_pass(default, data):
    photos = [
        pairs.photo(row)
        for row in rows("london", "test")
        if (row["yaw"], row["expression"]) == ("0", "neutral")
    ]
    faces = (default.pipeline.detect(photo)[0] for photo in photos)
    bespectacled = [
        biover.alter(photo, face, "glasses", np.random.default_rng(3))
        for photo, face in zip(photos, faces, strict=True)
    ]
    assert rate(default, bespectacled) < 0.005


def test_a_sites_calibration_keeps_the_cohort_and_never_lowers_a_rate(default, infants, desk):
    write_trials(range(2, 22))
    site = biover.load(biover.calibrate(default, "trials.csv", fmr=0.01).to_bytes())
    templates = [
        found for found in map_items(pairs.enrol, default, infants[:20]) if not isinstance(found, str)
    ]
    captures = [default.observe(image) for image in (*infants[20:], snapshot(0))]
    ours, shipped = (system.decide(templates, captures, fmr=0.01).fmr for system in (site, default))
    assert np.all(ours >= shipped - 1e-12)
    assert site.compare("passport.jpg", "door.jpg")


@pytest.fixture(scope="module")
def folder(data, tmp_path_factory):
    """Unlabelled faces, with what else a real folder holds."""
    folder = tmp_path_factory.mktemp("strangers")
    (folder / "more").mkdir()
    for number, row in enumerate(rows("fairface", "development")[:120]):
        shutil.copy(row["path"], folder / "more" if number % 2 else folder)
    (folder / "Thumbs.db").write_bytes(b"x")
    (folder / "notes.txt").write_text("not a picture")
    return folder


def test_a_folder_alone_gives_a_users_own_system_a_cohort_and_verdicts(folder, desk, cli):
    Path("own.yaml").write_text("extends: default\naugment: []\nextract: {use: onnx}\nscore: {use: cosine}\n")
    done = cli("calibrate", folder, "--config", "own.yaml", "--fmr", "1%", "--out", "own.biover")
    assert done.returncode == 0, done.stderr
    system = biover.load("own.biover")
    assert not system.pipeline.normaliser.untrained
    assert system.fingerprint == biover.load("own.yaml").fingerprint
    # No holder was seen, so nothing shows that a low score rules one out.
    codes = [system.compare("passport.jpg", probe).verdict.code for probe in ("door.jpg", "stranger.jpg")]
    assert codes == ["match", "borderline"]


def test_strangers_that_the_system_learnt_from_are_warned_of(default, folder, desk, caplog):
    write_trials(range(2, 5))
    with caplog.at_level(logging.WARNING):
        site = biover.calibrate(default, "trials.csv", strangers=folder, fmr=0.01)
    assert "120 of the list's people" in caplog.text
    assert [site.verify(site.enrol(passport(0)), snapshot(person)).code for person in (0, 1)] == [
        "match",
        "no_match",
    ]


def test_too_few_strangers_are_refused_with_the_number_needed(default, folder, tmp_path):
    for path in sorted(folder.glob("*.webp"))[:12]:
        shutil.copy(path, tmp_path)
    with pytest.raises(biover.InputError, match=r"too small for an FMR of 0\.001: that needs about"):
        biover.calibrate(default, strangers=tmp_path)


def test_a_changed_scorer_inherits_no_cohort(desk):
    Path("mine.yaml").write_text("extends: default\nscore: {use: cosine}\n")
    assert biover.load("mine.yaml").pipeline.normaliser.untrained


@pytest.mark.parametrize("name", ["default", "embedded", "classical", "wong2009", "wong2009-frontal"])
def test_every_shipped_system_has_a_cohort(name):
    assert not biover.load(name).pipeline.normaliser.untrained


def test_a_turned_probe_meets_the_references_turned_view(data):
    classical, london = biover.load("classical"), rows("london", "development")
    smiling, frontal = (
        [row["path"] for row in london if row["expression"] == expression and int(row["yaw"]) in yaws][:10]
        for expression, yaws in (("smiling", range(30, 50)), ("neutral", [0]))
    )
    assert sum(bool(classical.compare(*pair)) for pair in zip(frontal, smiling, strict=True)) >= 3
