import os
import subprocess
import sys
from pathlib import Path

import hypothesis
import PIL.Image
import pytest

import biover
from benchmarks.data import DATA
from biover.cli import main
from biover.components.registry import registry
from tests.support import cameras
from tests.support.people import passport, snapshot

pytest_plugins = ["tests.support.postgres", "tests.support.galleries"]

ROOT = Path(__file__).parent.parent

hypothesis.settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("quick")
os.environ.setdefault("BIOVER_MODELS", str(ROOT / ".models"))
os.environ["HF_HUB_OFFLINE"] = "1"


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test touches the galleries, keys or tokens of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("DATA", "CONFIG", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    for name in ("BIOVER_GALLERY", "BIOVER_KEY", "BIOVER_NEW_KEY", "BIOVER_KEY_DIR", "BIOVER_TOKENS"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def needs():
    """`needs(condition, why)` skips a test on a developer's machine, and fails it in CI."""

    def check(condition, why):
        if not condition:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(why)

    return check


@pytest.fixture(scope="session")
def data(needs):
    """The folder of real faces."""
    needs(DATA.is_dir(), f"needs the real faces in {DATA} (see docs/reference/data.md)")
    return DATA


@pytest.fixture(scope="session")
def rtsp(needs):
    """The URL of a real RTSP server."""
    needs(cameras.MEDIAMTX, "needs mediamtx (see docs/extending/architecture.md)")
    with cameras.rtsp_server() as url:
        yield url


@pytest.fixture(scope="session")
def default():
    return biover.load("default")


@pytest.fixture(scope="session")
def run():
    """Runs the installed command."""

    def command(*arguments, **options):
        program = Path(sys.executable).with_name("biover")
        return subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, **options)

    return command


@pytest.fixture
def cli(monkeypatch, capsys):
    """As `run`, but in this process, which saves a second a call."""

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["biover", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return subprocess.CompletedProcess(sys.argv, stop.value.code, *capsys.readouterr())

    return command


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """Work in a folder that holds passport.jpg and door.jpg of one person, stranger.jpg, and wall.jpg."""
    for name, image in {"passport": passport(0), "door": snapshot(0), "stranger": snapshot(1)}.items():
        PIL.Image.fromarray(image).save(tmp_path / f"{name}.jpg", quality=95)
    PIL.Image.new("RGB", (160, 120), "grey").save(tmp_path / "wall.jpg")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def register():
    """`biover.register`, for this test alone."""
    yield biover.register
    registry.cache_clear()
