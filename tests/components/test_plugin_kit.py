"""`check_component`, the catalogue, and the reference pages."""

import dataclasses
import functools
import inspect
import itertools
import json
import re
import threading
import typing

import jsonschema
import numpy as np
import pytest
import yaml

import biover
from biover.components import contracts, hooks
from biover.components.catalogue import describe_components
from biover.components.registry import registry
from biover.components.stages import STAGES
from biover.loading.config_schema import config_schema
from biover.loading.system_file import SHIPPED
from biover.loading.systems import shipped
from biover.testing import check_component
from tests.conftest import ROOT

BUILT_IN = [registration for registration in registry().registrations if registration.owner == "biover"]
REQUIRED = {"fusion": {"extractors": [{"use": "onnx"}, {"use": "onnx", "channels": "bgr"}]}}
load = functools.cache(biover.load)


def shipped_uses(name):
    """Each distinct way in which a shipped system uses a component, else its defaults."""
    uses = {
        json.dumps(part.spec, sort_keys=True): (system, part.spec)
        for system in shipped()
        for part in load(system).pipeline.components
        if part.spec["use"] == name
    }
    return list(uses.values()) or [("default", REQUIRED.get(name, {}))]


# These need a user's model or many photos, so they are checked beside their other tests.
ELSEWHERE = {"anti_spoof", "sface_adaptation", "embedder_network", "detector_network"}


@pytest.mark.parametrize(
    "name", [one.component.name for one in BUILT_IN if one.component.name not in ELSEWHERE]
)
def test_every_built_in_component_keeps_its_promises(name):
    # A model that is trained on its own ships beside its plugin.
    model = next((ROOT / "plugins/biover_plugins").glob(f"*/{name}.biover"), None)
    for system, spec in shipped_uses(name):
        parameters = {key: value for key, value in spec.items() if key != "use"}
        check_component(name, parameters, system=load(system), state=model and biover.read_model(model))


class Pixels:
    def extract(self, faces):
        return np.array([face.image[::8, ::8].ravel() for face in faces], float)


class Centred(Pixels):
    mean = None

    def fit(self, training):
        self.mean = Pixels().extract([example.face for example in training.examples]).mean(axis=0)

    def extract(self, faces):
        return super().extract(faces) - (0 if self.mean is None else self.mean)

    def state(self):
        return {} if self.mean is None else {"mean": self.mean}

    def restore(self, state):
        self.mean = state.get("mean")


class Flat(Pixels):
    def extract(self, faces):
        return super().extract(faces).ravel()


class NotANumber(Pixels):
    def extract(self, faces):
        return super().extract(faces) * np.nan


class Scribbles(Pixels):
    def extract(self, faces):
        faces[0].image[0, 0] ^= 1
        return super().extract(faces)


class Drifts(Pixels):
    calls = itertools.count()

    def extract(self, faces):
        return super().extract(faces) + next(self.calls)


class NormalisesTheBatch(Pixels):
    def extract(self, faces):
        return super().extract(faces) - super().extract(faces).mean(axis=0)


class BoundToAThread(Pixels):
    def extract(self, faces):
        return super().extract(faces) * (threading.current_thread() is threading.main_thread())


class SavesTooLittle(Centred):
    def state(self):
        return {} if self.mean is None else {"mean": self.mean.round(-1)}


class NeverForgets(Centred):
    def restore(self, state):
        self.mean = state.get("mean", self.mean)


class SavesObjects(Centred):
    def state(self):
        return {} if self.mean is None else {"mean": self.mean.astype(object)}


class Distance:
    def compare(self, references, probes):
        return np.array([[np.linalg.norm(r.vectors[0] - p.vectors[0]) for p in probes] for r in references])


class SeesFacesEverywhere:
    def detect(self, image):
        return [biover.Detection.at([[10, 10], [30, 10]])]


class ReturnsThePortrait:
    def augment(self, faces):
        return faces


def test_a_sound_class_is_fitted_and_passes_without_being_registered(default):
    check_component(Centred, system=default)
    assert "Centred" not in [one.name for one in describe_components()]


@pytest.mark.parametrize(
    ("component", "promise"),
    [
        (Flat, "shape"),
        (NotANumber, "finite"),
        (Scribbles, "inputs unchanged"),
        (Drifts, "same inputs"),
        (NormalisesTheBatch, "one by one"),
        (BoundToAThread, "threads"),
        (SavesTooLittle, "saving and loading"),
        (NeverForgets, "new instance"),
        (SavesObjects, "arrays of numbers"),
        (Distance, "higher scores"),
        (SeesFacesEverywhere, "blank"),
        (ReturnsThePortrait, "only new views"),
        (dict, "no stage"),
    ],
)
def test_each_broken_promise_is_caught_and_named(component, promise, default):
    with pytest.raises(biover.PluginError, match=f"{component.__name__}.*{promise}"):
        check_component(component, system=default)


def test_an_instance_in_place_of_its_class_is_called_that():
    with pytest.raises(biover.PluginError, match=r"Pixels itself .* not an instance"):
        check_component(Pixels())


def test_every_built_in_component_says_what_it_is():
    assert [one.name for one in describe_components() if one.fault or not one.summary] == []


def test_the_command_shows_owner_parameters_and_defaults(cli):
    text = cli("plugins", "eyes").stdout
    assert text.startswith("eyes (align, from biover)")
    assert "size: integer >= 16, <= 1024; default 64." in text
    assert "did you mean 'eyes'" in cli("plugins", "eyse").stderr


@pytest.fixture(scope="module")
def editor():
    jsonschema.Draft7Validator.check_schema(config_schema())
    return jsonschema.Draft7Validator(config_schema())


def test_the_schema_accepts_every_shipped_config(editor):
    for path in SHIPPED.rglob("*.yaml"):
        editor.validate(yaml.safe_load(path.read_text()))
    editor.validate({"extends": "default", "decide": {"fmr": 0.01}, "preprocess": {"align": {"size": 96}}})


@pytest.mark.parametrize(
    "change",
    [
        "extract: {use: cosine}",
        "extract: {use: onnx, chanels: bgr}",
        "extract: {use: onnx, channels: grb}",
        "preprocess: {align: {use: eyes, size: 2}}",
        "augment: [{yaws: [40]}]",
        "score: {use: gmm_join, impostors: {use: nobody}}",
        "decide: {fmr: 2}",
        "scores: {use: cosine}",
    ],
)
def test_the_schema_refuses_what_loading_refuses(editor, change, tmp_path):
    (tmp_path / "wrong.yaml").write_text(text := f"extends: default\n{change}")
    assert not editor.is_valid(yaml.safe_load(text))
    with pytest.raises(biover.ConfigError):
        biover.load(tmp_path / "wrong.yaml")


def test_the_schema_wants_every_stage_unless_a_config_extends_another(editor):
    assert not editor.is_valid({"score": {"use": "cosine"}})


def test_every_hook_is_documented():
    names = [name for name, member in vars(hooks).items() if hasattr(member, "biover_spec")]
    assert names
    for name in names:
        assert inspect.getdoc(getattr(hooks, name))
        assert f"| `{name}` |" in (ROOT / "docs/extending/plugins.md").read_text()


def test_every_protocol_is_documented_with_its_real_signatures():
    page = (ROOT / "docs/extending/stages.md").read_text()
    protocols = [one for one in vars(contracts).values() if getattr(one, "_is_runtime_protocol", False)]
    assert {info.protocol for info in STAGES.values()} <= set(protocols)
    for protocol in protocols:
        assert re.search(rf"^## .*: {protocol.__name__}$", page, re.MULTILINE)
        for name, method in inspect.getmembers(protocol, inspect.isfunction):
            if not name.startswith("_"):
                assert method.__doc__
                assert f"`{name}({', '.join(list(inspect.signature(method).parameters)[1:])}) ->" in page
    assert tuple(STAGES) == typing.get_args(hooks.Stage)
    for stage, info in STAGES.items():
        assert f"## `{stage}`: {info.protocol.__name__}" in page
    for kind in (biover.Assessment, biover.Condition, biover.Detection, biover.Face, biover.Features):
        assert [field.name for field in dataclasses.fields(kind) if f"`{field.name}`" not in page] == []
