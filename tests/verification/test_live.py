"""Claims against cameras, pipes and frames that the caller supplies."""

import contextlib
import itertools
import json
import logging
import subprocess
import sys
import threading
from pathlib import Path

import av
import pytest

import biover
from tests.support.cameras import PASSWORD, SIZE, View, encode, http_camera, publishing, wait_for
from tests.support.people import passport

HOLDER, STRANGER = (0, 160, 120, 90), (1, 160, 120, 90)
AMPLE = 30  # seconds; a match ends the wait long before


@pytest.fixture(scope="module")
def template(default):
    default.observe(View(HOLDER).frame(0))
    return default.enrol(passport(0))


@pytest.fixture(params=["rtsp", "stream", "snapshot"])
def camera_of(request):
    """`camera_of(view)` gives the URL of each kind of camera."""
    with contextlib.ExitStack() as stack:

        def start(view):
            if request.param == "rtsp":
                return stack.enter_context(publishing(f"{request.getfixturevalue('rtsp')}/{id(view)}", view))
            return f"{stack.enter_context(http_camera(view))}/{request.param}"

        yield start


def test_the_holder_matches_by_the_cameras_address(default, template, camera_of):
    verdict = default.verify(template, camera_of(View(HOLDER)), timeout=AMPLE)
    assert (verdict.code, verdict.span[1] < AMPLE / 2) == ("match", True)


def test_a_stranger_gets_no_match_at_the_timeout(default, template, camera_of):
    with biover.Camera(camera_of(View(STRANGER))) as camera:
        wait_for(lambda: camera.connected)
        assert default.verify(template, camera, timeout=2).code == "no_match"


def test_a_frozen_picture_of_the_holder_is_no_match(default, template, camera_of):
    view = View(HOLDER)
    view.frozen = True
    with biover.Camera(camera_of(view)) as camera:
        wait_for(lambda: camera.connected)
        verdict = default.verify(template, camera, timeout=3)
        assert (verdict.outcome, verdict.code) == ("inconclusive", "camera_frozen")
        view.frozen = False
        assert default.verify(template, camera, timeout=AMPLE)


def test_a_camera_that_stalls_gives_an_error_and_is_reconnected(default, template, rtsp, caplog):
    view = View(HOLDER)
    with publishing(f"{rtsp}/stalls", view) as url, biover.Camera(url) as camera:
        assert default.verify(template, camera, timeout=AMPLE)
        view.stalled = True
        threading.Event().wait(0.5)  # the holder is still in the buffer
        with pytest.raises(biover.CameraError) as caught:
            default.verify(template, camera, timeout=1)
        wait_for(lambda: camera.reconnections)
        view.stalled = False
        assert default.verify(template, camera, timeout=AMPLE)
    assert caught.value.code == "camera_unavailable"
    assert PASSWORD not in f"{caught.value} {caplog.text} {camera!r}"


def test_a_camera_that_drops_leaves_no_old_frames_behind(default, template, rtsp):
    with contextlib.ExitStack() as stack:
        with publishing(f"{rtsp}/drops", View(HOLDER)) as url:
            camera = stack.enter_context(biover.Camera(url))
            assert default.verify(template, camera, timeout=AMPLE)
        wait_for(lambda: not camera.connected)
        with publishing(url, View(STRANGER)):
            wait_for(lambda: camera.connected)
            assert default.verify(template, camera, timeout=2).code == "no_match"


@pytest.mark.parametrize(
    "mistake", ["wrong password", "as the id", "as the photo", "unescaped", "with a file"]
)
def test_no_message_log_or_audit_line_holds_a_password(cli, desk, caplog, mistake):
    caplog.set_level(logging.DEBUG, "biover")
    cli("enrol", "ada", "passport.jpg")
    with http_camera(View(HOLDER)) as base:
        url = f"{base}/stream?user=admin&password={PASSWORD}"
        arguments = {
            "wrong password": ["verify", "ada", url.replace("admin:", "guest:"), "--timeout", "0.2"],
            "as the id": ["verify", url, "door.jpg"],
            "as the photo": ["compare", url, "door.jpg"],
            "unescaped": ["verify", "ada", url.replace(f"{PASSWORD}@", f"{PASSWORD}/x@")],
            "with a file": ["verify", "ada", url, "door.jpg"],
        }
        done = cli(*arguments[mistake], "--json")
    assert done.returncode == 2
    assert PASSWORD not in done.stdout + done.stderr + caplog.text + cli("gallery", "audit", "--json").stdout


def test_an_endless_pipe_is_answered(desk):
    command = [
        Path(sys.executable).with_name("biover"),
        "compare",
        "passport.jpg",
        "-",
        "--timeout",
        "30",
        "--json",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        with contextlib.suppress(OSError, av.FFmpegError), av.open(process.stdin, "w", "h264") as file:
            encode(file, View(HOLDER).frames(threading.Event()), SIZE)
        assert (json.loads(process.stdout.read())["code"], process.wait()) == ("match", 0)


def test_an_endless_iterable_stops_at_the_match_or_the_timeout(default, template):
    frames = map(View(HOLDER).frame, counter := itertools.count())
    assert default.verify(template, frames)
    assert next(counter) == 1
    assert (
        default.verify(template, map(View(STRANGER).frame, itertools.count()), timeout=1).code == "no_match"
    )
    assert default.verify(template, iter(())).code == "no_face"


def test_frames_fed_one_by_one_are_answered_when_the_holder_comes(default, template):
    claim = default.watch(template)
    answers = [
        claim.update(View(*([HOLDER] if index >= 3 else [])).frame(0), 100 + index / 5) for index in range(4)
    ]
    assert [answer and answer.code for answer in answers] == [None, None, None, "match"]
    late = default.watch(template, timeout=1)
    assert late.update(View(STRANGER).frame(0), 0) is None
    assert late.update(View(HOLDER).frame(0), 1.5).code == "no_match"


def test_a_live_claim_counts_as_several_tries(default, template):
    frame = View((1, 160, 120, 90)).frame(0)
    holder = View(HOLDER).frame(0)
    assert default.verify(template, [holder]).fmr == pytest.approx(4 * default.verify(template, holder).fmr)
    assert default.verify(template, [frame]).fmr >= default.verify(template, frame).fmr


@pytest.mark.parametrize(
    "options", [{"timeout": 0}, {"timeout": 1e9}, {"eyes": [[1, 1], [9, 1]]}, {"start": 1}]
)
def test_options_that_make_no_sense_live_are_refused(default, template, options):
    with pytest.raises(biover.InputError, match=r"timeout|live source"):
        default.verify(template, iter(()), **options)
