"""A wheel holds the whole product, and works away from the checkout."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from biover.extras import EXTRAS
from tests.conftest import ROOT
from tests.support.clips import write_clip
from tests.support.people import snapshot

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PLACES = {"biover": "biover", "configs": "biover/configs", "plugins/biover_plugins": "biover_plugins"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy, since a build leaves files behind that the next one would take up."""
    tree = tmp_path_factory.mktemp("tree")
    for name in ("biover", "configs", "plugins", "tests", "benchmarks"):
        shutil.copytree(ROOT / name, tree / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tree)
    subprocess.run([sys.executable, "-m", "uv", "--system-certs", "build", "--wheel", "-q", tree], check=True)
    with zipfile.ZipFile(next((tree / "dist").glob("*.whl"))) as file:
        file.extractall(unpacked := tmp_path_factory.mktemp("unpacked"))
    return unpacked


def files(folder):
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix() for path in found if "__pycache__" not in path.parts and path.name[0] != "."}


def test_the_wheel_holds_every_file_of_the_product_and_no_other(wheel):
    wanted = {f"{place}/{name}" for source, place in PLACES.items() for name in files(ROOT / source)}
    assert {name for name in files(wheel) if ".dist-info/" not in name} == wanted


@pytest.fixture
def base_install(wheel, desk):
    """Runs the wheel's command with no checkout, and as if no extra were installed."""
    # Without `site`, Python sees the dependencies but not the editable install's way back to the checkout.
    folders = [str(wheel), *(path for path in sys.path if Path(path).name == "site-packages")]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(folders)}
    absent = ["starlette", *(module for _, modules in EXTRAS.values() for module in modules)]
    script = f"import sys; sys.modules.update(dict.fromkeys({absent})); from biover.cli import main; main()"

    def command(line, **variables):
        program = [sys.executable, "-S", "-c", script, *line.split(), "--json"]
        done = subprocess.run(program, env=environment | variables, capture_output=True, text=True)
        return done.returncode, json.loads(done.stdout or "{}") | {"stderr": done.stderr}

    return command


def test_the_base_install_runs_the_demo_with_no_model_files(base_install, desk):
    status, answer = base_install("demo", BIOVER_MODELS=str(desk / "none"))
    assert status == 0, answer


def test_the_base_install_enrols_verifies_and_reports(base_install):
    write_clip("door.mp4", [snapshot(0)] * 4)
    for line in "enrol 007 passport.jpg", "verify 007 door.mp4 --report case.html", "gallery backup copy.db":
        status, answer = base_install(line)
        assert status == 0, answer


@pytest.mark.parametrize(
    ("line", "extra"),
    [
        ("train wong2009 list.csv --out a.biover", "train"),
        ("calibrate list.csv --out a.biover", "train"),
        ("adopt model.onnx people --out a.biover", "train"),
        ("evaluate list.csv --out results", "evaluate"),
        ("serve --port 0", "serve"),
        ("gallery list --gallery postgresql:///faces", "postgresql"),
        ("gallery import people --scheduler nowhere", "dask"),
    ],
)
def test_a_missing_extra_is_named_with_its_install_command(base_install, line, extra):
    Path("people").mkdir()
    shutil.copy("passport.jpg", "people")
    status, answer = base_install(line)
    assert (status, answer["code"]) == (2, "missing_extra")
    command = shlex.split(answer["reason"].split("`")[1])
    assert command == ["pip", "install", *PROJECT["optional-dependencies"][extra]]


def test_every_extra_has_its_message_and_its_row_in_the_manual():
    extras = set(PROJECT["optional-dependencies"]) - {"all", "test", "lint"}
    assert extras <= set(EXTRAS)
    assert extras <= set(
        re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/guide/installing.md").read_text(), re.MULTILINE)
    )
