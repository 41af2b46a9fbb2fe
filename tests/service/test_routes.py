"""What the service answers."""

import json
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import httpx
import numpy as np
import pytest

from benchmarks.fuzzing import fuzz
from biover import InputError
from biover.service.app import listen
from tests.support.clips import write_clip
from tests.support.people import snapshot
from tests.support.serving import bearer, jpeg, photo, probe, serve_fixture  # noqa: F401

BLANK = jpeg(np.full((200, 200, 3), 128, np.uint8))


def plain(verdict):
    return json.loads(json.dumps(verdict.as_dict()))


def test_a_person_is_enrolled_verified_and_erased(serve):
    client = serve()

    def enrol(person=0, **fields):
        return client.put("/v1/subjects/ann", files={"photo": photo(person)}, data=fields)

    def verify(person):
        return client.post("/v1/subjects/ann/verify", files={"probe": probe(person)})

    assert verify(0).status_code == 404
    made = enrol(expires="90d")
    assert made.status_code == 201
    assert "eye distance" in [check["name"] for check in made.json()["checks"][0]]
    assert [verify(person).json()["outcome"] for person in (0, 1)] == ["match", "no_match"]
    again = enrol(1)
    assert (again.status_code, "existing=replace" in again.json()["reason"]) == (409, True)
    assert enrol(1, existing="add").json()["code"] == "different_person"
    added = enrol(1, existing="add", force=True).json()
    assert (added["photos"], added["mismatched"], made.json()["mismatched"]) == (2, [0], [])
    assert client.get("/v1/subjects/ann").json()["expires"] == made.json()["expires"]
    assert enrol(1, existing="replace", portrait=False).status_code == 200
    assert client.gallery.get("ann").portraits == 0
    assert [verify(person).json()["outcome"] for person in (0, 1)] == ["no_match", "match"]
    assert [client.delete("/v1/subjects/ann").status_code for _ in range(2)] == [204, 404]
    assert verify(1).status_code == 404


def test_the_library_the_command_and_the_service_agree(default, run, tmp_path):
    (tmp_path / "passport.jpg").write_bytes(photo())
    (tmp_path / "door.jpg").write_bytes(probe())
    expected = plain(default.verify(default.enrol(photo()), probe()))
    command = [Path(sys.executable).with_name("biover"), "serve", "--port", "0", "--json", "-g", "people.db"]
    command.append("--create")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as service:
        try:
            started = json.loads(service.stdout.readline())
            token_file = Path(started["token_file"])
            token = token_file.read_text().strip()
            with httpx.Client(base_url=started["url"], headers=bearer(token), trust_env=False) as client:
                client.put("/v1/subjects/ann-4711", files={"photo": photo()})
                verified = client.post("/v1/subjects/ann-4711/verify", files={"probe": probe()}).json()
                compared = client.post("/v1/compare", files={"photo": photo(), "probe": probe()}).json()
        finally:
            service.send_signal(signal.SIGTERM)
        printed = "".join(service.communicate())
    assert not (tmp_path / "people.db-wal").exists()  # so a stopped service's file is safe to copy
    typed = run("verify", "ann-4711", "door.jpg", "-g", "people.db", "--json", cwd=tmp_path)
    assert verified == compared == json.loads(typed.stdout) == expected
    assert started["url"].startswith("http://127.0.0.1:")
    assert (service.returncode, token_file.stat().st_mode & 0o777) == (0, 0o600)
    assert "POST /v1/subjects/{id}/verify 200" in printed
    assert token not in printed + str(started)
    assert "ann-4711" not in printed


def test_parallel_calls_give_what_serial_ones_do(serve):
    client = serve(workers=3)

    def call(number):
        if number < 0:
            return client.put(f"/v1/subjects/{-number % 2}", files={"photo": photo(-number % 2)}).status_code
        return client.post(f"/v1/subjects/{number % 2}/verify", files={"probe": probe(number % 3)}).json()

    with ThreadPoolExecutor(6) as threads:
        assert sorted(threads.map(call, range(-4, 0))) == [201, 201, 409, 409]
        assert list(threads.map(call, range(12))) == [call(number) for number in range(6)] * 2


def test_two_services_share_a_gallery(serve, location):
    one, other = serve(location), serve(location)
    one.put("/v1/subjects/ann", files={"photo": photo()})
    assert other.post("/v1/subjects/ann/verify", files={"probe": probe()}).json()["outcome"] == "match"
    other.delete("/v1/subjects/ann")
    assert one.post("/v1/subjects/ann/verify", files={"probe": probe()}).status_code == 404


def test_a_large_clip_gives_the_librarys_verdict_and_its_frames(serve, default, tmp_path):
    clip = write_clip(tmp_path / "door.mp4", [snapshot(0)] * 6)
    # Past a megabyte an upload goes to disk. A `free` box pads the file and changes no frame.
    data = clip.read_bytes() + (2 << 20).to_bytes(4) + b"free".ljust((2 << 20) - 4, b"\0")
    fields = {"evidence": True, "start": 0.05, "fmr": 0.0005, "region": "0, 0, 280, 360"}
    answer = serve().post("/v1/compare", files={"photo": photo(), "probe": data}, data=fields).json()
    frames = answer.pop("evidence")
    expected = default.verify(default.enrol(photo()), clip, start=0.05, fmr=0.0005, region=(0, 0, 280, 360))
    assert answer == plain(expected)
    assert [frame["label"] for frame in frames] == [f"frame {number}" for number in expected.frames] != []


def test_ids_hold_any_script_and_slashes(serve):
    client = serve()
    ids = ["GB/123", "GB%2F123", "x/verify", "李 雷", "<b>x</b>", "a?b#c", "007", "7"]
    enrolment = client.gallery.system.portrait(photo())
    for id in ids:
        client.gallery.enrol(id, enrolment)
    assert [client.get(f"/v1/subjects/{quote(id, safe='')}").json()["id"] for id in ids] == ids
    assert client.put("/v1/subjects/عمر/1", files={"photo": photo()}).json()["id"] == "عمر/1"
    for path in ("GB/123", "x%2Fverify"):
        assert (
            client.post(f"/v1/subjects/{path}/verify", files={"probe": probe()}).json()["outcome"] == "match"
        )
    assert client.delete("/v1/subjects/x/verify").status_code == 405
    for unusable in ("%FF", "a%00b", "%20", "x" * 300):
        assert client.put(f"/v1/subjects/{unusable}", files={"photo": photo()}).status_code == 422


def test_no_face_is_inconclusive_and_enrols_nobody(serve):
    client = serve()
    for files in ({"photo": photo(), "probe": BLANK}, {"photo": BLANK, "probe": probe()}):
        answer = client.post("/v1/compare", files=files).json()
        assert (answer["outcome"], answer["score"]) == ("inconclusive", None)
    assert client.put("/v1/subjects/ann", files={"photo": BLANK}).status_code == 422
    assert client.gallery.entries() == []


def test_bad_input_gets_a_reason_that_names_the_field(serve, tmp_path):
    client = serve()
    (tmp_path / "door.jpg").write_bytes(probe())
    write_clip(tmp_path / "door.ts", [snapshot(0)] * 2)
    playlist = f"ffconcat version 1.0\nfile '{tmp_path}/door.ts'\n".encode()
    cases = [
        ({"probe": b"not a picture"}, {}, "the probe"),
        ({"probe": b""}, {}, "the probe is empty"),
        ({"probe": probe(), "photo": photo()[:200]}, {}, "the photo"),
        ({"probe": b"not a picture", "photo": BLANK}, {}, "the probe"),
        ({"file": probe()}, {}, "file: there is no such field"),
        ({"probe": playlist}, {}, "the probe"),
        ({}, {"probe": str(tmp_path / "door.jpg")}, "probe must be a file"),
        ({}, {"probe": f"{client.base_url}/page/icon.svg"}, "probe must be a file"),
        ({}, {}, "send either a probe"),
        ({"probe": probe()}, {"fmr": "nan"}, "fmr: "),
        ({"probe": probe()}, {"frm": "0.1"}, "frm: "),
        ({"probe": probe()}, {"eyes": "1,2,3"}, "eyes: "),
    ]
    for files, fields, reason in cases:
        response = client.post("/v1/compare", files={"photo": photo()} | files, data=fields)
        assert (response.status_code, response.json()["outcome"]) == (422, "error")
        assert reason in response.json()["reason"]
    form = {"Content-Type": "application/x-www-form-urlencoded"}  # as `curl --data-binary` sends it
    raw = client.post("/v1/subjects/ann/verify", content=probe()[:900], headers=form)
    assert raw.json()["reason"].startswith("a file must be uploaded as multipart")
    assert "PUT" in client.post("/v1/subjects/ann").json()["reason"]


def test_a_port_in_use_is_explained():
    with listen("127.0.0.1", 0) as taken, pytest.raises(InputError, match="in use; choose another --port"):
        listen(*taken.getsockname())


def test_answers_do_not_wait_for_acknowledgements():
    with listen("127.0.0.1", 0) as server, socket.create_connection(server.getsockname()):
        connection, _ = server.accept()
        with connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_schemathesis_finds_nothing(serve, tmp_path):
    client = serve()
    client.gallery.enrol("ann", photo())
    done = fuzz(client.base_url, client.token, tmp_path, "--phases=fuzzing", "--max-examples=8")
    assert done.returncode == 0, done.stdout
