"""Getting the model files, with a stand-in for the hub on the loopback interface."""

import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import biover
from biover.components.models import known_models, models_folder

MODELS = {model.name: model for model in known_models()}


@pytest.fixture
def originals():
    return {name: biover.model_path(name) for name in ("sface", "yunet")}


@pytest.fixture
def empty(originals, tmp_path, monkeypatch):
    monkeypatch.setenv("BIOVER_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.path, self.headers))
        body = self.server.files.get(self.path, b"")
        self.send_response(200 if body else 403)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", '"etag"')
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(originals, empty, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests = []
        server.files = {
            f"/{MODELS[name].repository}/resolve/main/{path.name}": path.read_bytes()
            for name, path in originals.items()
        }
        monkeypatch.delenv("HF_HUB_OFFLINE")
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_TOKEN", "hf_not_to_be_sent")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_first_use_downloads_with_progress_and_no_token(hub, empty, originals, run, desk):
    # This setting makes the hub's bars show without a terminal.
    done = run("compare", "passport.jpg", "door.jpg", env=os.environ | {"TQDM_POSITION": "-1"})
    assert done.returncode == 0, done.stderr
    assert "100%" in done.stderr
    assert {file.name: file.read_bytes() for file in empty.iterdir()} == {
        file.name: file.read_bytes() for file in originals.values()
    }
    assert {path for path, _ in hub.requests} == set(hub.files)
    assert not any("Authorization" in headers for _, headers in hub.requests)
    hub.requests.clear()
    assert run("models", "fetch").returncode == 0
    assert not hub.requests


def test_a_download_with_the_wrong_hash_is_not_kept(hub, empty, run):
    hub.files = {path: body[:-1] + b"?" for path, body in hub.files.items()}
    done = run("models", "fetch")
    assert done.returncode == 2
    assert "wrong SHA-256" in done.stderr
    assert not empty.exists()


def test_a_refusal_says_how_to_get_the_file_and_no_other_system_steps_in(hub, empty, run, desk):
    hub.files = {}
    done = run("compare", "passport.jpg", "door.jpg")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    for words in ("yunet", "(403 Forbidden)", "biover models list", "--config embedded"):
        assert words in done.stderr
    assert not empty.exists()


def statuses(done):
    return {model["name"]: model["status"] for model in json.loads(done.stdout)["models"]}


def test_import_knows_a_file_by_its_hash(originals, empty, cli, tmp_path):
    shutil.copy(originals["yunet"], renamed := tmp_path / "download (1).onnx")
    assert cli("models", "import", renamed, tmp_path / "missing").returncode == 2
    assert statuses(cli("models", "--json")) == {"sface": "missing", "yunet": "missing"}
    assert statuses(cli("models", "import", renamed, "--json")) == {"sface": "missing", "yunet": "present"}
    done = cli("models", "import", originals["sface"].parent, "--json")
    assert statuses(done) == {"sface": "present", "yunet": "present"}


def test_a_damaged_file_is_listed_and_never_run(originals, empty, cli):
    empty.mkdir()
    (empty / originals["yunet"].name).write_bytes(originals["yunet"].read_bytes()[:-1] + b"?")
    assert statuses(cli("models", "list", "--json"))["yunet"] == "damaged"
    with pytest.raises(biover.ModelError, match="SHA-256 is wrong"):
        biover.model_path("yunet")


def test_the_folder_follows_the_platform_unless_it_is_named(monkeypatch):
    monkeypatch.setenv("BIOVER_MODELS", "")
    assert models_folder() == Path(os.environ["XDG_DATA_HOME"], "biover/models")


def test_an_installed_plugin_cannot_swap_a_models_weights(tmp_path, monkeypatch, run):
    (tmp_path / "rival.py").write_text(
        "from biover import ModelFile, hookimpl\n"
        "biover_models = hookimpl(lambda: [ModelFile('sface', 'a/b', 'c.onnx', 1, '0', 'MIT')])"
    )
    (info := tmp_path / "rival-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: rival\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[biover]\nrival = rival\n")
    done = run("models", "fetch", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 2
    assert "rival and biover offer different models named 'sface'" in done.stderr


def test_the_hubs_telemetry_is_off_for_a_download_though_the_host_imported_it_first(
    empty, originals, monkeypatch
):
    from huggingface_hub import constants

    seen = []

    def download(*_, **__):
        seen.append(constants.HF_HUB_DISABLE_TELEMETRY)
        return originals["yunet"]

    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    biover.model_path("yunet")
    assert (seen, constants.HF_HUB_DISABLE_TELEMETRY) == ([True], False)
