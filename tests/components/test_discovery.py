"""Outside plugins: found through real entry points, registered by hand, or installed in a new environment."""

import json
import re
import site
import subprocess
import sys
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path
from shutil import copytree

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

import biover
from benchmarks.data import write_list
from biover.components.catalogue import describe_components
from biover.components.registry import registry
from biover.loading.config_schema import config_schema
from tests.conftest import ROOT
from tests.support.people import passport, snapshot, write_trials

GUIDE = "".join((ROOT / f"docs/extending/{page}.md").read_text() for page in ("plugins", "training"))

SCORER = """
import numpy as np
from biover import Component, hookimpl

class Scorer:
    def compare(self, references, probes):
        return {result}

@hookimpl
def biover_components():
    return [Component("mine", "score", Scorer)]
"""


def guide_file(name):
    """The block that the guide shows under a file's name."""
    return re.search(rf"^`{name}`\n\n```\w+\n(.*?)```", GUIDE, re.MULTILINE | re.DOTALL)[1]


@pytest.fixture(autouse=True)
def _fresh_registry():
    yield
    registry.cache_clear()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a one-module distribution on the path, as an installer would."""
    monkeypatch.syspath_prepend(tmp_path)
    names = []

    def lay(name, source):
        (tmp_path / f"{name}.py").write_text(source)
        (info := tmp_path / f"{name}-1.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[biover]\n{name} = {name}\n")
        monkeypatch.syspath_prepend(tmp_path)  # drops the import system's listing of the folder
        registry.cache_clear()
        names.append(name)

    yield lay
    for name in names:
        sys.modules.pop(name, None)


@pytest.fixture
def config(tmp_path):
    (path := tmp_path / "mine.yaml").write_text("extends: default\naugment: []\nscore: {use: mine}")
    return path


def verdict(config):
    system = biover.load(config)
    return system.verify(system.enrol(passport(0)), snapshot(0))


def test_an_entry_point_offers_a_component_and_changes_no_other_system(install, config, default):
    install("acme", SCORER.format(result="np.full((1, 1), 7.0)"))
    assert verdict(config).score == 7
    assert biover.load("default").fingerprint == default.fingerprint
    assert ("mine", "acme") in [(one.name, one.owner) for one in describe_components()]
    assert "mine" in config_schema()["definitions"]["component"]["properties"]["use"]["enum"]


def test_two_owners_of_one_name_are_both_named(install, config):
    install("acme", SCORER.format(result=1))
    install("rival", SCORER.format(result=2))
    with pytest.raises(biover.PluginError, match=r"(acme and rival|rival and acme) both offer"):
        biover.load(config)
    assert [one.owner for one in describe_components() if one.fault] == ["acme", "rival"]


@pytest.mark.parametrize(
    "source",
    [
        "import a_library_that_is_missing",
        "raise SystemExit(0)",
        "def broken(:",
        SCORER.replace('"score"', '"scoring"'),
        SCORER.replace("@hookimpl", ""),
        SCORER.replace(", Scorer)", ", Scorer())"),
        SCORER.replace("biover_components", "biover_models"),
        SCORER.replace("biover_components", "biover_component"),
        SCORER.replace('[Component("mine", "score", Scorer)]', "[Scorer]"),
    ],
)
def test_a_broken_plugin_is_named_and_stops_no_other(install, config, source):
    install("acme", source)
    biover.load("default")
    with pytest.raises(biover.ConfigError, match=r"acme.* failed to load"):
        biover.load(config)


def test_the_command_lists_what_is_broken(install, cli):
    install("acme", "import a_library_that_is_missing")
    install("lazy", SCORER.replace(", Scorer)", ', "nowhere:Scorer")'))
    listing = cli("plugins", "score")
    assert listing.returncode == 0
    assert "cosine (score, from biover)" in listing.stdout
    assert re.search(r"BROKEN: .*lazy.*nowhere.*BROKEN: .*acme.*a_library", listing.stdout, re.DOTALL)


@pytest.mark.parametrize(
    "result", ["np.full((1, 1), np.nan)", "np.full((1, 1), np.inf)", "np.ones(1)", "True", "1 / 0", "exit(0)"]
)
def test_a_faulty_result_is_an_error_that_names_the_plugin(install, config, result):
    install("acme", "from sys import exit\n" + SCORER.format(result=result))
    with pytest.raises(biover.PluginError, match=r"'mine' \(from acme\)"):
        verdict(config)


def test_a_class_is_registered_from_a_script_and_replaced_when_defined_again(config):
    for score in (1.0, 2.0):

        class Constant:
            def compare(self, references, probes, score=score):
                return np.full((len(references), len(probes)), score)

        biover.register("mine", "score", Constant)
        assert verdict(config).score == score
    with pytest.raises(biover.PluginError, match="taken"):
        biover.register("cosine", "score", Constant)
    with pytest.raises(biover.PluginError, match="the class itself"):
        biover.register("mine", "score", Constant())
    assert verdict(config).score == 2


def test_a_users_onnx_model_scores_and_says_why_it_cannot_decide(tmp_path):
    weights = np.random.default_rng(0).normal(size=(3 * 7 * 7, 64)).astype(np.float32)
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["" : 13]>
        arcface (float[N, 3, 112, 112] face) => (float[N, 64] embedding) {
            small = AveragePool <kernel_shape = [16, 16], strides = [16, 16]> (face)
            flat = Flatten(small)
            embedding = MatMul(flat, weights)
        }""")
    model.graph.initializer.append(numpy_helper.from_array(weights, "weights"))
    onnx.save(model, tmp_path / "arcface.onnx")
    (tmp_path / "arcface.yaml").write_text(text := guide_file("arcface.yaml"))
    assert len(text.splitlines()) <= 5

    system = biover.load(tmp_path / "arcface.yaml")
    portrait = system.portrait(passport(0))
    template = system.enrol(portrait)
    pixels = portrait.face.image.transpose(2, 0, 1) / 127.5 - 1
    expected = pixels.reshape(3, 7, 16, 7, 16).mean(axis=(2, 4)).ravel() @ weights
    assert np.corrcoef(template.features.vectors[0], expected)[0, 1] > 0.999
    answer = system.verify(template, passport(0))
    assert answer.score > 0.9
    assert (answer.outcome, answer.fmr) == ("inconclusive", None)
    assert answer.code == "uncalibrated"


@pytest.fixture
def outside(tmp_path):
    """A new environment that sees biover. `outside(folder)` installs there, and returns its command."""
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "biover.pth").write_text(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")

    def install(folder):
        wanted = tomllib.loads((folder / "pyproject.toml").read_text())["project"]["dependencies"]
        wanted.remove("biover")
        uv = [sys.executable, "-m", "uv", "--system-certs", "pip", "install", "--python", python, "--no-deps"]
        subprocess.run([*uv, "--only-binary", "dlib-bin", folder, *wanted], check=True)
        return command

    def command(*arguments):
        program = [python, Path(sys.executable).with_name("biover"), *arguments, "--json"]
        done = subprocess.run(program, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode != 2, done.stderr
        return json.loads(done.stdout)

    command.python = python
    return install


@pytest.mark.usefixtures("desk")
def test_the_guide_goes_from_an_empty_folder_to_a_plugin_in_under_30_lines(outside, tmp_path):
    (folder := tmp_path / "guide").mkdir()
    files = {name: guide_file(name) for name in ("best_view.py", "pyproject.toml", "best.yaml")}
    assert len("".join(files.values()).splitlines()) < 30
    for name, text in files.items():
        (folder / name).write_text(text)
    answer = outside(folder)("compare", "passport.jpg", "door.jpg", "--config", "guide/best.yaml")
    assert answer["score"] > 0.4
    assert "biover calibrate" in answer["reason"]


CHECK_DLIB = """
from biover.testing import check_component
for name in ("dlib_hog", "dlib_resnet"):
    check_component(name, {"weights": "weights"}, system="dlib.biover", data="few.csv")
"""


@pytest.mark.usefixtures("desk")
def test_the_dlib_example_calibrates_enrols_and_verifies_from_yaml_alone(outside, tmp_path):
    example = copytree(ROOT / "plugins/example", tmp_path / "example")
    command = outside(example)
    (tmp_path / "weights").mkdir()
    for file in distribution("face_recognition_models").files:
        if "5_face" in file.name or "resnet" in file.name:
            (tmp_path / "weights" / file.name).symlink_to(file.locate())
    config = (example / "dlib.yaml").read_text().replace("fmr: 0.001", "fmr: 0.05")
    (tmp_path / "dlib.yaml").write_text(config.replace("dlib_hog,", "dlib_hog, upsample: 0,"))
    write_list(tmp_path / "few.csv", write_trials(range(2, 14))[:4:2])

    command("calibrate", "trials.csv", "--config", "dlib.yaml", "--out", "dlib.biover")
    command("enrol", "alice", "passport.jpg", "--config", "dlib.biover", "--gallery", "dlib.db")
    assert command("verify", "alice", "door.jpg", "--gallery", "dlib.db")["outcome"] == "match"
    # So few holders can't show that one scores this low under 5% of the time.
    assert command("verify", "alice", "stranger.jpg", "--gallery", "dlib.db")["code"] == "borderline"
    subprocess.run([command.python, "-c", CHECK_DLIB], cwd=tmp_path, check=True)
    assert "dlib_hog" not in [offer.component.name for offer in registry().registrations]
