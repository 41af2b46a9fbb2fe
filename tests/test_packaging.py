"""A wheel holds the whole product, and works away from the checkout."""

import json
import os
import shutil
import site
import subprocess
import sys
import zipfile

import pytest

from tests.conftest import ROOT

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


def test_the_wheel_verifies_with_no_checkout_and_no_model_files(wheel, desk):
    # Without `site`, Python sees the dependencies but not the editable install's way back to the checkout.
    paths = os.pathsep.join([str(wheel), *site.getsitepackages()])
    environment = os.environ | {"PYTHONPATH": paths, "BIOVER_MODELS": str(desk / "none")}
    program = [sys.executable, "-S", "-m", "biover"]
    arguments = ["compare", "passport.jpg", "door.jpg", "--config", "embedded", "--json"]
    done = subprocess.run([*program, *arguments], env=environment, capture_output=True, text=True)
    assert json.loads(done.stdout)["outcome"] == "match", done.stderr
