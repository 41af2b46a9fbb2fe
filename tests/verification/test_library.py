"""Enrolling, verifying and saving through the library."""

import json
import os
import pickle
import queue
import stat
import threading
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

import biover
from tests.support.people import passport, snapshot


@pytest.fixture(scope="module")
def template(default):
    return default.enrol(passport(0))


def test_the_holder_matches_and_a_stranger_does_not(default, template):
    holder, stranger = (default.verify(template, snapshot(person)) for person in (0, 1))
    assert (holder.outcome, stranger.outcome) == ("match", "no_match")
    assert (bool(holder), bool(stranger)) == (True, False)
    assert holder.fmr <= holder.target_fmr < stranger.fmr
    assert json.loads(json.dumps(holder.as_dict()))["box"].keys() == {"x", "y", "width", "height"}


def test_a_path_its_bytes_and_its_pixels_give_one_score(default, desk):
    forms = (str, Path, lambda name: Path(name).read_bytes(), biover.read_image)
    scores = [default.verify(default.enrol(form("passport.jpg")), form("door.jpg")).score for form in forms]
    assert scores == [scores[0]] * 4


def test_no_face_is_inconclusive_as_a_probe_and_an_error_as_a_reference(default, template, desk):
    verdict = default.verify(template, "wall.jpg")
    assert (verdict.outcome, verdict.score, verdict.fmr, bool(verdict)) == ("inconclusive", None, None, False)
    with pytest.raises(biover.AcquisitionError, match="no face"):
        default.enrol("wall.jpg")


def test_given_eyes_choose_the_face(default, template):
    found = [default.pipeline.detect(snapshot(person))[0].landmarks[:2] for person in (0, 1)]
    pair = np.hstack([snapshot(0), snapshot(1)])
    assert default.verify(template, pair, eyes=found[0]).outcome == "match"
    assert default.verify(template, pair, eyes=found[1] + (snapshot(0).shape[1], 0)).outcome == "no_match"


@pytest.mark.parametrize("fmr", [0, 1, -0.1, float("nan"), 1e-12])
def test_a_target_that_cannot_be_kept_is_refused_even_without_a_face(default, template, desk, fmr):
    with pytest.raises(biover.InputError, match="FMR"):
        default.verify(template, "wall.jpg", fmr=fmr)


def test_deciding_on_no_captures_gives_no_matches(default, template):
    assert default.decide([template], []).matches.shape == (1, 0)


def test_another_system_refuses_the_template(template):
    with pytest.raises(biover.TemplateError, match=r"made by system default .* not embedded"):
        biover.load("embedded").verify(template, snapshot(0))


def test_a_saved_system_and_template_give_the_same_verdict(default, template, tmp_path):
    default.save(tmp_path / "system")
    template.save(tmp_path / "template")
    again = biover.load(tmp_path / "system").verify(biover.Template.load(tmp_path / "template"), snapshot(0))
    assert again == default.verify(template, snapshot(0))
    assert stat.S_IMODE((tmp_path / "template").stat().st_mode) == 0o600


@given(place=st.floats(0, 1, exclude_max=True), bit=st.integers(0, 7), cut=st.booleans())
def test_a_damaged_file_is_refused(default, template, place, bit, cut):
    for original, read in ((template, biover.Template.from_bytes), (default, biover.load)):
        data = bytearray(original.to_bytes())
        index = int(place * len(data))
        data[index] ^= 1 << bit
        with pytest.raises(biover.InputError, match=r"damaged|newer"):
            read(bytes(data[:index] if cut else data))


@pytest.mark.parametrize("length", [0, 5, 1000])
def test_a_truncated_system_is_called_damaged(default, tmp_path, length):
    (tmp_path / "cut.biover").write_bytes(default.to_bytes()[:length])
    with pytest.raises(biover.InputError, match=r"cut\.biover is damaged"):
        biover.load(tmp_path / "cut.biover")


def test_a_newer_format_asks_for_an_upgrade():
    header = np.frombuffer(b'{"version": 2}', np.uint8)
    with pytest.raises(biover.InputError, match=r"newer biover \(format 2\); upgrade"):
        biover.load(safetensors.numpy.save({"biover.json": header}))


def test_a_template_is_not_taken_for_a_system(template):
    with pytest.raises(biover.InputError, match="is a template, not a trained system"):
        biover.load(template.to_bytes())


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


@pytest.mark.parametrize("content", [pickle.dumps(Trap()), b"a: !!python/object/apply:os.mkdir [sprung]"])
@pytest.mark.parametrize("name", ["trap.biover", "trap.yaml"])
def test_no_file_runs_code(tmp_path, monkeypatch, name, content):
    monkeypatch.chdir(tmp_path)
    Path(name).write_bytes(content)
    for read in (biover.load, biover.Template.load, biover.read_model):
        with pytest.raises((biover.InputError, biover.ConfigError)):
            read(Path(name))
    assert not Path("sprung").exists()


def test_saving_follows_a_link_and_the_umask(default, tmp_path):
    (tmp_path / "current").symlink_to("v2")
    before = os.umask(0o077)
    try:
        default.save(tmp_path / "current")
    finally:
        os.umask(before)
    assert (tmp_path / "current").is_symlink()
    assert stat.S_IMODE((tmp_path / "v2").stat().st_mode) == 0o600
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
def test_saving_replaces_only_a_file(default, tmp_path, make):
    make(tmp_path / "out")
    with pytest.raises(biover.InputError, match="folder or a device"):
        default.save(tmp_path / "out")


def test_a_claim_that_starts_with_a_photo_is_refused(default, desk):
    with pytest.raises(biover.InputError, match=r"starts with a Template, not a str.*enrol"):
        default.verify("passport.jpg", "door.jpg")


def test_a_system_shows_as_its_name_and_target(default):
    assert repr(default) == "System(name='default', target_fmr=0.001)"


def test_an_extractor_preloads_once_and_its_failure_waits_for_extract(register, tmp_path):
    calls = queue.Queue()

    class Slow:
        def preload(self):
            calls.put(threading.current_thread())
            raise RuntimeError("no weights")

        def extract(self, faces):
            raise RuntimeError("no weights")

    register("slow", "extract", Slow)
    config = tmp_path / "slow.yaml"
    config.write_text("extends: default\naugment: []\nextract: {use: slow}\nscore: {use: cosine}\n")
    system = biover.load(config)
    portraits = [system.portrait(passport(person)) for person in (0, 1)]
    calls.get(timeout=30).join()
    assert calls.empty()
    with pytest.raises(biover.PluginError, match="failed in extract"):
        system.enrol(portraits[0])
