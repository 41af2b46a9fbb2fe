"""What a plugin author can replace, nest, veto, measure and keep secret."""

import dataclasses
import json
import pickle
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest
from pydantic import Field

import biover
from biover import Decider, Detector, Extractor, Refusal, Secret
from biover.testing import check_component
from tests.support.clips import write_clip
from tests.support.people import passport, snapshot, write_trials
from tests.support.scenes import scene

pytestmark = pytest.mark.usefixtures("desk")

COSINE = "extends: default\naugment: []\nextract: {use: onnx}\nscore: {use: cosine}\n"


def config(text):
    Path("mine.yaml").write_text(text if text.startswith("extends") else f"extends: default\n{text}")
    return "mine.yaml"


def load(text):
    return biover.load(config(text))


@pytest.fixture
def clip():
    return write_clip("door.mp4", [scene((240, 200), [(0, 120, 100, 56)])] * 10)


class Modest:
    """A detector with a confidence scale of its own."""

    def __init__(self, inner: Detector):
        self.inner = inner

    def detect(self, image):
        return [
            dataclasses.replace(face, confidence=0.7 * face.confidence) for face in self.inner.detect(image)
        ]


def test_a_detector_with_lower_confidences_finds_people_in_a_clip(register, clip):
    register("modest", "detect", Modest)
    system = load("preprocess: {detect: {use: modest, inner: {use: yunet}}}")
    assert system.verify(system.enrol("passport.jpg"), clip).people == 1


def test_the_trackers_parameters_take_effect_and_join_the_fingerprint(default, clip):
    system = load("preprocess: {track: {max_frames: 2}}")
    assert len(system.observe(clip).tracks[0].frames) == 2 < len(default.observe(clip).tracks[0].frames)
    assert default.fingerprint != system.fingerprint == biover.load(system.to_bytes()).fingerprint
    assert not load("preprocess: {track: {min_confidence: 0.999}}").observe(clip).tracks


def test_the_portrait_finders_parameters_take_effect_and_join_the_fingerprint(default):
    system = load("preprocess: {portrait: {min_size: 500}}")
    assert system.fingerprint != default.fingerprint
    with pytest.raises(biover.AcquisitionError, match="under the 500 needed"):
        system.enrol("passport.jpg")


def test_naming_the_usual_tracker_and_portrait_finder_changes_nothing(default):
    system = load("preprocess: {track: {use: motion, max_frames: 8}, portrait: {use: passport}}")
    assert system.fingerprint == default.fingerprint
    assert not system.pipeline.decider.untrained


def test_without_a_link_stills_are_never_fused_and_a_clip_still_is(clip):
    system = load(COSINE)
    assert [track.frames for track in system.observe(*map(snapshot, range(3))).tracks] == [(0,), (1,), (2,)]
    assert len(system.observe(clip).tracks) == 1


class Doubled:
    def __init__(self, inner: Extractor):
        self.inner = inner

    def extract(self, faces):
        return 2 * self.inner.extract(faces)


@pytest.mark.parametrize(
    "extractor",
    [
        "{use: doubled, inner: {use: pca, components: 3}}",
        "{use: fusion, extractors: [{use: onnx}, {use: doubled, inner: {use: pca, components: 3}}]}",
    ],
)
def test_a_component_among_the_parameters_is_fitted_saved_and_fingerprinted(register, extractor):
    register("doubled", "extract", Doubled)
    path = config(COSINE.replace("{use: onnx}", extractor))
    with pytest.raises(biover.ConfigError, match="no trained state"):
        biover.load(path)
    write_trials(range(3))
    trained = biover.train(path, "trials.csv")
    reopened = biover.load(trained.to_bytes())
    template = trained.enrol("passport.jpg")
    assert reopened.verify(template, "door.jpg").score == trained.verify(template, "door.jpg").score
    write_trials(range(3, 6))
    assert biover.train(path, "trials.csv").fingerprint != trained.fingerprint


def test_a_saved_system_that_lacks_a_childs_state_keeps_its_fingerprint(register):
    register("modest", "detect", Modest)
    system = load("preprocess: {detect: {use: modest, inner: {use: yunet}}}")
    system.pipeline.detector.unsaved = frozenset({"inner"})  # as format 1 was first written
    reopened = biover.load(biover.load(system.to_bytes()).to_bytes())
    assert reopened.verify(system.enrol("passport.jpg"), "door.jpg").score > 0.4


def test_fusion_scores_the_weighted_mean_of_its_extractors():
    def score(extractor):
        return (
            load(COSINE.replace("{use: onnx}", extractor)).compare("passport.jpg", "door.jpg").verdict.score
        )

    rgb, bgr = "{use: onnx}", "{use: onnx, channels: bgr}"
    fused = score(f"{{use: fusion, extractors: [{rgb}, {bgr}], weights: [3, 1]}}")
    assert fused == pytest.approx(0.75 * score(rgb) + 0.25 * score(bgr), abs=1e-5)
    with pytest.raises(biover.ConfigError, match="give as many weights"):
        score(f"{{use: fusion, extractors: [{rgb}, {bgr}], weights: [1]}}")
    with pytest.raises(biover.ConfigError, match="belongs under 'score', not 'extract'"):
        score(f"{{use: fusion, extractors: [{rgb}, {{use: cosine}}]}}")


class Wary:
    """A decider that doubts any face with a low `quality`."""

    def __init__(self, inner: Decider):
        self.inner = inner

    def calibrate(self, scores, mated, conditions):
        self.inner.calibrate(scores, mated, conditions)

    def assess(self, scores, conditions):
        doubts = ["low quality" if face.measures.get("quality", 1) < 0.5 else "" for face in conditions]
        return dataclasses.replace(self.inner.assess(scores, conditions), doubts=doubts)


def calibrated(system):
    write_trials(range(2, 8))
    return biover.load(biover.calibrate(system, "trials.csv", fmr=0.2).to_bytes())


def test_a_wrapped_decider_is_calibrated_and_saved(register):
    register("wary", "decide", Wary)
    system = load("decide: {use: wary, inner: {use: by_condition}}")
    assert system.compare("passport.jpg", "door.jpg").verdict.code == "uncalibrated"
    assert calibrated(system).compare("passport.jpg", "door.jpg")


class Graded(Doubled):
    def measure(self, faces, vectors):
        return [{"quality": face.condition.size / 250} for face in faces]


def test_a_measure_reaches_the_template_the_decider_and_the_verdict(register):
    register("graded", "extract", Graded)
    register("wary", "decide", Wary)
    graded = COSINE.replace("{use: onnx}", "{use: graded, inner: {use: onnx}}")
    system = calibrated(load(graded + "decide: {use: wary, inner: {use: by_condition}}"))
    template = biover.Template.from_bytes(system.enrol("passport.jpg").to_bytes())
    assert template.features.conditions[0].measures["quality"] > 1
    verdict = system.verify(template, scene((240, 200), [(0, 120, 100, 100)]))
    assert (verdict.code, verdict.reason) == ("poor_probe", "low quality")
    assert json.loads(json.dumps(verdict.as_dict()))["condition"]["measures"]["quality"] < 0.5


def test_a_detectors_measure_reaches_the_verdict(register):
    class Occlusion(Modest):
        def detect(self, image):
            return [
                dataclasses.replace(face, measures={"occlusion": 0.25}) for face in self.inner.detect(image)
            ]

    register("occlusion", "detect", Occlusion)
    system = load("preprocess: {detect: {use: occlusion, inner: {use: yunet}}}")
    assert system.compare("passport.jpg", "door.jpg").verdict.condition.measures["occlusion"] == 0.25


def test_a_scorer_learns_where_the_embedding_ends_from_the_extractor():
    def score(setting):
        path = config(f"extends: default\nscore: {{use: multi_condition, embedding: {setting}}}")
        return biover.train(path, "trials.csv").compare("passport.jpg", "door.jpg").verdict.score

    write_trials(range(4))
    assert score(64) == score(128)


class RefusesLarge:
    def __init__(self, role: str = "probe", height: float = 100):
        self.role, self.height = role, height

    def check(self, presentation):
        assert len(presentation.crops) == len(presentation.faces)
        if presentation.role == self.role and presentation.crops[0].detection.box.height > self.height:
            return Refusal("spoof", "it looks like a print")
        return {"liveness": 0.9, "eyes_given": presentation.eyes_given}


@pytest.fixture
def checked(register):
    register("large", "check", RefusesLarge)
    return load("check: [{use: large}]")


def test_a_check_needs_no_new_enrolment_or_calibration(default, checked, clip):
    verdict = biover.load(checked.to_bytes()).verify(default.enrol("passport.jpg"), clip)
    assert (verdict.outcome, verdict.condition.measures["liveness"]) == ("match", 0.9)


def test_a_check_vetoes_a_match_with_given_eyes_too(default, checked):
    template, eyes = default.enrol("passport.jpg"), default.pipeline.detect(snapshot(0))[0].landmarks[:2]
    for options in {}, {"eyes": eyes}:
        verdict = checked.verify(template, "door.jpg", **options)
        assert (verdict.outcome, verdict.code, verdict.reason) == (
            "inconclusive",
            "spoof",
            "it looks like a print",
        )


def test_refusing_one_person_leaves_the_others(default, checked):
    pair = scene((640, 320), [(0, 140, 160, 70), (1, 440, 160, 150)])
    codes = [
        checked.verify(default.enrol(passport(person)), pair, claimant="any").code for person in range(3)
    ]
    assert codes == ["match", "spoof", "no_match"]


def test_a_check_refuses_a_reference(register):
    register("large", "check", RefusesLarge)
    system = load("check: [{use: large, role: reference}]")
    with pytest.raises(biover.AcquisitionError, match="looks like a print") as caught:
        system.enrol("passport.jpg")
    assert caught.value.code == system.compare("passport.jpg", "door.jpg").verdict.code == "spoof"


@pytest.mark.parametrize("answer", [False, True, "spoof", {"liveness": np.nan}, Refusal("match", "yes")])
def test_a_checks_wrong_answer_is_an_error_and_no_pass(default, register, answer):
    register("wrong", "check", type("Wrong", (), {"check": lambda self, presentation: answer}))
    with pytest.raises(biover.PluginError, match="wrong"):
        load("check: [{use: wrong}]").verify(default.enrol("passport.jpg"), "door.jpg")


def test_a_check_can_be_checked(default):
    check_component(RefusesLarge, system=default)


class Remote(Doubled):
    def __init__(self, inner: Extractor, keys: Annotated[list[Secret], Field(min_length=1)]):
        self.inner, self.keys = inner, keys

    def extract(self, faces):
        if (key := self.keys[0].get_secret_value()) != "hunter2":
            raise OSError(f"401 for ?key={key}")
        return super().extract(faces)


def remote(key):
    return load(COSINE.replace("{use: onnx}", f"{{use: remote, inner: {{use: onnx}}, keys: [{key}]}}"))


def test_a_secret_is_neither_saved_nor_fingerprinted(register, monkeypatch):
    register("remote", "extract", Remote)
    monkeypatch.setenv("FIRST_KEY", "hunter2")
    monkeypatch.setenv("SECOND_KEY", "hunter2")
    system = remote("{env: FIRST_KEY}")
    assert b"hunter2" not in system.to_bytes()
    assert (
        remote("{env: SECOND_KEY}")
        .verify(biover.load(system.to_bytes()).enrol("passport.jpg"), "door.jpg")
        .score
    )


def test_a_secret_reaches_no_message(register, monkeypatch):
    register("remote", "extract", Remote)
    with pytest.raises(biover.ConfigError, match=r"write \{env: NAME\}") as written:
        remote("letmein")
    with pytest.raises(biover.ConfigError, match="variable SOME_KEY; set it"):
        remote("{env: SOME_KEY}").enrol("passport.jpg")
    monkeypatch.setenv("SOME_KEY", "letmein")
    with pytest.raises(biover.PluginError, match=r"key=\$SOME_KEY") as refused:
        remote("{env: SOME_KEY}").enrol("passport.jpg")
    assert "letmein" not in f"{written.value} {refused.value} {refused.value.__cause__}"


def test_an_errors_code_survives_the_trip_from_a_worker():
    assert pickle.loads(pickle.dumps(biover.AcquisitionError("why", code="spoof"))).code == "spoof"
