"""What every command promises: its exit status, its JSON, one-line errors, and silence on the network."""

import json
import os
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import biover
from tests.support.clips import write_clip
from tests.support.people import snapshot

PROGRAM = Path(sys.executable).with_name("biover")


@pytest.mark.parametrize(
    ("photo", "probe", "outcome", "status"),
    [
        ("passport.jpg", "door.jpg", "match", 0),
        ("passport.jpg", "stranger.jpg", "no_match", 1),
        ("passport.jpg", "wall.jpg", "inconclusive", 3),
        ("wall.jpg", "door.jpg", "inconclusive", 3),
    ],
)
def test_the_status_the_text_and_the_json_agree(cli, desk, photo, probe, outcome, status):
    text, done = cli("compare", photo, probe), cli("compare", photo, probe, "--json", "--fmr", "0.1%")
    answer = json.loads(done.stdout)
    assert (text.returncode, done.returncode, answer["outcome"]) == (status, status, outcome)
    assert text.stdout.startswith(f"{outcome.replace('_', ' ')}: {answer['reason']}\n")
    assert (answer["score"] is None) == (answer["fmr"] is None) == (status == 3)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("compare passport.jpg missing.jpg", "missing.jpg"),
        ("compare wall.jpg missing.jpg", "missing.jpg"),
        ("compare passport.jpg notes.txt --evidence out.png", "notes.txt"),
        ("compare passport.jpg door.jpg --evidence passport.jpg", "would overwrite"),
        ("compare passport.jpg door.jpg --config embeded", "did you mean 'embedded'?"),
        ("compare passport.jpg door.jpg --config door.jpg", "neither YAML"),
        ("compare passport.jpg door.jpg --fmr low", "--fmr takes a rate"),
        ("compare passport.jpg door.jpg --photo-eyes 1,2", "--photo-eyes takes four numbers"),
        ("compare passport.jpg door.jpg --confg default", "--config"),
        ("compare passport.jpg door.jpg --start 1:75", "such as 90.5 or 1:30.5"),
        ("--config embedded compare passport.jpg door.jpg", "put --config after the command"),
        ("compare passport.jpg", "`biover compare --help`"),
        ("enrol ada notes.txt --gallery new.db", "notes.txt"),
        ("train default missing.csv --out new/site.biover", "missing.csv"),
        ("train default notes.txt --out notes.txt", "would overwrite"),
        ("models import notes.txt", "SHA-256"),
    ],
)
def test_an_error_is_one_line_and_writes_nothing(cli, desk, command, cause):
    Path("notes.txt").write_text("path,subject\npassport.jpg,ada\n")
    before = {path: path.read_bytes() for path in desk.iterdir()}
    done = cli(*command.split(), "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["outcome"], answer["score"], answer["fmr"]) == (2, "error", None, None)
    assert done.stderr == f"biover: error: {answer['reason']}\n"
    assert cause in done.stderr
    assert "unexpected" not in done.stderr
    assert {path: path.read_bytes() for path in desk.iterdir()} == before


@pytest.mark.parametrize(
    "crash",
    [ValueError("two\nlines"), MemoryError(), EOFError(), SystemExit(0), SystemExit(1), GeneratorExit()],
)
def test_a_crash_is_never_a_verdict(cli, monkeypatch, crash):
    def load(_):
        raise crash

    monkeypatch.setattr(biover, "load", load)
    done = cli("compare", "a.jpg", "b.jpg")
    assert (done.returncode, done.stdout) == (2, "")
    assert len(done.stderr.strip().splitlines()) == 1


def test_a_broken_installation_is_never_a_verdict(run, tmp_path):
    (tmp_path / "typer.py").write_text("raise ImportError('half installed')")
    done = run("compare", "a.jpg", "b.jpg", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 2
    assert "half installed" in done.stderr


def test_ctrl_c_is_never_a_verdict(tmp_path):
    os.mkfifo(pipe := tmp_path / "slow.yaml")
    with (
        subprocess.Popen(
            [PROGRAM, "compare", "a.jpg", "b.jpg", "--config", pipe],
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
        ) as process,
        pipe.open("w"),
    ):  # which returns once the command is reading
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    ("arguments", "closed"), [("--version", "stdout"), ("models", "stdout"), ("no", "stderr")]
)
def test_a_closed_pipe_is_never_a_verdict(arguments, closed, unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, closed: writer}
    done = subprocess.run([PROGRAM, arguments], **streams, env=os.environ | {"PYTHONUNBUFFERED": unbuffered})
    os.close(writer)
    assert done.returncode not in (0, 1)
    assert not done.stderr


def test_help_imports_no_numerical_library(run):
    done = run("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "typer" in imported
    assert not imported & {"numpy", "scipy", "cv2", "openvino", "PIL", "av", "pydantic", "sqlalchemy"}


def test_the_version_and_a_bare_command(cli):
    assert cli("--version").stdout == f"biover {version('biover')}\n"
    bare = cli()
    assert bare.returncode == 2
    assert "\nCommands:\n" in bare.stderr
    assert (
        "...\n" not in bare.stderr.partition("Commands:")[2] + cli("gallery").stderr.partition("Commands:")[2]
    )


@pytest.mark.parametrize(("typed", "seconds"), [("90.5", "90.5"), ("1:30.5", "90.5"), ("1:02:03", "3723")])
def test_a_time_is_read_as_a_player_shows_it(cli, desk, typed, seconds):
    write_clip("door.mp4", [snapshot(0)] * 2)
    assert f"no frame from {seconds} s" in cli("compare", "passport.jpg", "door.mp4", "--start", typed).stderr


def test_the_list_of_models_says_where_to_get_each_missing_one(cli, monkeypatch, tmp_path):
    assert "https://" not in cli("models", "list").stdout
    monkeypatch.setenv("BIOVER_MODELS", str(tmp_path))
    text = cli("models", "list").stdout
    assert text.count("https://") == 2
    assert "/opencv/face_detection_yunet/resolve/main/face_detection_yunet_2023mar_int8bq.onnx\n" in text


WATCHED = """
import os, sys

def watch(event, arguments):
    starts_something = event in ("os.fork", "os.posix_spawn", "subprocess.Popen")
    if event.startswith("socket.") and event != "socket.gethostname" or starts_something:
        os.write(2, f"{event} {arguments}".encode())
        os._exit(99)

sys.addaudithook(watch)
import biover

with biover.Gallery.open("gallery.db", create=True) as gallery:
    gallery.enrol("ada", "passport.jpg")
    print(gallery.verify("ada", "door.jpg").outcome, [name for name in sys.modules if "telemetry" in name])
"""


def test_enrolling_and_verifying_open_no_socket_and_leave_no_telemetry(desk):
    (home := desk / "home").mkdir()
    # Not the test's own environment: telemetry stays quiet by itself when it sees CI.
    environment = {"HOME": str(home), "BIOVER_MODELS": os.environ["BIOVER_MODELS"], "OMP_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, "-c", WATCHED], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "match []\n"), done.stderr
    assert all("biover" in file.relative_to(home).parts for file in home.rglob("*") if file.is_file())
