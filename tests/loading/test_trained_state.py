"""Training, which state a config inherits, and saved systems that outlive a release or a move."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import biover
from biover.media.lists import read_samples

pytestmark = pytest.mark.usefixtures("toys")

TOY = """\
preprocess:
  detect: {use: yunet}
  align: {use: five_point}
extract: {use: toy_extractor}
score: {use: toy_scorer}
decide: {use: toy_decider}
"""


class Learner:
    learnt = None

    def fit(self, training):
        self.learnt = training.rng.random(3)

    def state(self):
        return {} if self.learnt is None else {"learnt": self.learnt}

    def restore(self, state):
        self.learnt = state.get("learnt")


class Extractor(Learner):
    adjustable = ("gain",)

    def __init__(self, gain: float = 1, files: tuple[Path, ...] = ()):
        self.gain = gain

    def extract(self, faces):
        return np.array([face.image.mean(axis=(0, 1)) * self.gain - self.learnt for face in faces])


class Scorer(Learner):
    def __init__(self, bias: float = 0):
        self.bias = bias

    def compare(self, references, probes):
        return np.full((len(references), len(probes)), self.bias)


class Decider(Learner):
    adjustable = ("limit",)

    def __init__(self, bins: int = 10, limit: int = 0):
        pass

    def calibrate(self, scores, mated, conditions):
        self.learnt = np.ones(1)

    def assess(self, scores, conditions):
        return biover.Assessment(np.ones(scores.shape), scores, [""] * len(conditions), 0)


class Mirror:
    def augment(self, faces):
        return []


@pytest.fixture
def toys(register, desk):
    register("toy_extractor", "extract", Extractor)
    register("toy_scorer", "score", Scorer)
    register("toy_decider", "decide", Decider)
    register("toy_augmenter", "augment", Mirror)
    Path("people.csv").write_text("path,subject\npassport.jpg,ada\nstranger.jpg,bob\n")


def trained(text=TOY, seed=0):
    """A trained and calibrated system, saved as toy.biover."""
    Path("toy.yaml").write_text(text)
    system = biover.train("toy.yaml", "people.csv", seed=seed)
    system.pipeline.decider.call("calibrate", None, None, None)
    system.save("toy.biover")
    return system


def extended(text):
    Path("child.yaml").write_text(f"extends: toy.biover\n{text}")
    return biover.load("child.yaml")


def test_an_untrained_config_says_how_to_train_it():
    Path("toy.yaml").write_text(TOY)
    with pytest.raises(biover.ConfigError, match=r"toy_extractor.* no trained state .*`biover train"):
        biover.load("toy.yaml")


def test_the_seed_decides_the_fingerprint_and_the_people_are_remembered():
    first, again, other = trained(), trained(), trained(seed=1)
    assert first.fingerprint == again.fingerprint != other.fingerprint
    Path("later.csv").write_text("path,subject\ndoor.jpg,ada\nstranger.jpg,renamed\nwall.jpg,new\n")
    assert biover.load("toy.biover").provenance.seen(read_samples("later.csv")) == {"ada", "renamed"}


def test_training_again_drops_the_calibration():
    trained()
    assert biover.train("toy.biover", "people.csv", seed=1).pipeline.decider.untrained


@pytest.mark.parametrize("change", ["", "decide: {fmr: 1%}", "decide: {limit: 5}", "score: {bias: 0.0}"])
def test_a_change_that_leaves_the_scores_keeps_the_calibration(change):
    base, child = trained(), extended(change)
    assert child.fingerprint == base.fingerprint
    assert not child.pipeline.decider.untrained


@pytest.mark.parametrize(
    "change",
    ["preprocess: {detect: {threshold: 0.123}}", "augment: [{use: toy_augmenter}]", "decide: {bins: 5}"],
)
def test_a_stale_calibration_is_never_inherited(change):
    base, child = trained(), extended(change)
    assert np.array_equal(child.pipeline.scorer.instance.learnt, base.pipeline.scorer.instance.learnt)
    verdict = child.verify(child.enrol("passport.jpg"), "door.jpg")
    assert (verdict.outcome, verdict.fmr) == ("inconclusive", None)


@pytest.mark.parametrize(
    ("change", "stale"),
    [
        ("preprocess: {align: {size: 96}}", "toy_extractor"),
        ("extract: {gain: 2}", "toy_scorer"),
        ("extract: {use: onnx}", "toy_scorer"),
        ("score: {bias: 1}", "toy_scorer"),
    ],
)
def test_state_is_not_inherited_past_a_change_to_what_it_learnt_from(change, stale):
    trained()
    with pytest.raises(biover.ConfigError, match=f"{stale}.* no trained state"):
        extended(change)


def test_the_default_systems_limits_can_be_changed_without_calibrating_again(default):
    Path("strict.yaml").write_text("extends: default\ndecide: {min_size: 1000}")
    verdict = biover.load("strict.yaml").verify(default.enrol("passport.jpg"), "door.jpg")
    assert verdict.outcome == "inconclusive"
    assert verdict.reason.endswith("needs 1000")


def test_a_new_parameter_with_a_default_leaves_systems_and_templates_valid(register):
    old = trained()
    template = old.enrol("passport.jpg")

    class Newer(Scorer):
        def __init__(self, bias: float = 0, gamma: tuple[float, float] = (1, 2)):
            super().__init__(bias)

    register("toy_scorer", "score", Newer)
    reopened = biover.load("toy.biover")
    for system in (reopened, biover.load(reopened.to_bytes()), extended("decide: {fmr: 1%}")):
        assert system.verify(template, "door.jpg").outcome == "no_match"
    with pytest.raises(biover.ConfigError, match="no trained state"):
        extended("score: {gamma: [1, 3]}")


def test_a_changed_default_does_not_change_a_saved_system(register):
    old = trained()

    class Newer(Scorer):
        def __init__(self, bias: float = 7):
            super().__init__(bias)

    register("toy_scorer", "score", Newer)
    reopened = biover.load("toy.biover")
    assert (reopened.fingerprint, reopened.pipeline.scorer.instance.bias) == (old.fingerprint, 0)


@pytest.fixture
def with_weights():
    Path("net.onnx").write_text("weights")
    return trained(TOY.replace("toy_extractor", "toy_extractor, files: [net.onnx]"))


def test_a_system_and_its_weights_move_together(with_weights):
    Path("elsewhere").mkdir()
    for name in ("toy.biover", "net.onnx"):
        shutil.move(name, "elsewhere")
    assert biover.load("elsewhere/toy.biover").fingerprint == with_weights.fingerprint


def test_changed_weights_are_refused(with_weights):
    Path("net.onnx").write_text("other weights")
    with pytest.raises(biover.ConfigError, match=r"toy_extractor.* has changed"):
        biover.load("toy.biover")


def test_a_gallery_finds_moved_weights_in_the_models_folder(with_weights, monkeypatch, desk):
    with biover.Gallery.open("staff.db", with_weights, create=True) as gallery:
        gallery.enrol("ada", "passport.jpg")
    Path("models").mkdir()
    Path("models/net.onnx").write_text("other weights")
    Path("net.onnx").rename("kept")
    monkeypatch.setenv("BIOVER_MODELS", "models")
    with biover.Gallery.open("staff.db") as gallery:
        with pytest.raises(biover.ConfigError, match=r"net\.onnx is missing; put it back, or in .*models"):
            gallery.verify("ada", "door.jpg")
        Path("kept").replace("models/net.onnx")
        assert gallery.system.fingerprint == with_weights.fingerprint


def test_the_command_trains_and_names_the_system_after_its_file(cli):
    expected = trained(seed=3).fingerprint
    assert cli("train", "toy.yaml", "people.csv", "--out", "site.biover", "--seed", 3).returncode == 0
    system = biover.load("site.biover")
    assert (system.name, system.fingerprint) == ("site", expected)
    assert cli("train", "toy.yaml", "people.csv", "--out", "toy.yaml").returncode == 2
    assert Path("toy.yaml").read_text() == TOY
