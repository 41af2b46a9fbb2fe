"""No one caller can loosen the service, fill it, or keep it working for nobody."""

import contextlib
import mimetypes
import socket
import time
from datetime import timedelta

import httpx
import pytest

from biover.gallery import entries
from biover.service import claims
from biover.toolkit.cancellation import stop_if_asked
from tests.support.cameras import wait_for
from tests.support.galleries import store
from tests.support.serving import bearer, photo, probe, serve_fixture  # noqa: F401

FILES = {"photo": photo(), "probe": probe()}


def connect(client):
    return socket.create_connection((client.base_url.host, client.base_url.port), timeout=20)


def begin_upload(client):
    connection = connect(client)
    head = f"POST /v1/compare HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {client.token}\r\n"
    head += "Content-Length: 9999\r\n"
    connection.sendall(f"{head}Content-Type: multipart/form-data; boundary=x\r\n\r\n--x\r\nA".encode())
    return connection


def test_a_request_may_tighten_the_target_and_never_loosen_it(serve):
    client = serve()
    door = bearer(client.tokens.create("door", verify_only=True))
    for fields, headers in ({"fmr": 0.99}, door), ({"fmr": 0.002}, None), ({"claimant": "any"}, door):
        assert (
            client.post("/v1/compare", files=FILES, data=fields, headers=headers).json()["code"]
            == "too_loose"
        )
    for fields, headers in ({"fmr": 0.0005, "claimant": "only"}, door), ({"claimant": "any"}, None):
        assert client.post("/v1/compare", files=FILES, data=fields, headers=headers).json()["code"] == "match"


def test_someone_elses_photo_needs_force(serve):
    client = serve()
    client.put("/v1/subjects/ada", files={"photo": photo()})
    add = {"files": {"photo": photo(1)}, "data": {"existing": "add"}}
    assert client.put("/v1/subjects/ada", **add).json()["code"] == "different_person"
    add["data"]["force"] = "true"
    assert client.put("/v1/subjects/ada", **add).json()["mismatched"] == [0]


def test_one_tokens_slow_uploads_leave_room_for_the_others(serve):
    client = serve(workers=2, queue=6)
    with contextlib.ExitStack() as stack:
        for _ in range(16):
            stack.enter_context(begin_upload(client))
        wait_for(lambda: client.get("/v1/system").status_code == 503)
        other = bearer(client.tokens.create("other"))
        assert client.post("/v1/compare", files=FILES, headers=other).status_code == 200


def test_an_upload_that_trickles_meets_a_deadline(serve):
    with begin_upload(serve(stall=0.5)) as connection, contextlib.suppress(ConnectionError):
        connection.settimeout(0.1)
        for _ in range(100):
            with contextlib.suppress(TimeoutError):
                assert connection.recv(12) == b"HTTP/1.1 408"
                return
            connection.sendall(b"a")
        pytest.fail("it was still open")


@pytest.mark.parametrize(
    "sent", [b"", b"GET /health HT", b"GET /health HTTP/1.1\r\nHost: x\r\n\r\n|GET /hea"]
)
def test_a_half_sent_request_is_closed(serve, sent):
    with connect(serve(head_seconds=0.3)) as connection:
        for part in sent.split(b"|"):
            connection.sendall(part)
            time.sleep(0.1)
        answer = connection.makefile("rb").read()
    assert answer.count(b"HTTP/1.1") == sent.count(b"|")


@pytest.fixture
def endless(monkeypatch):
    """Comparing takes until it is stopped. The list says how each try ended."""
    ends = []

    def compare(*_):
        try:
            for _ in range(3000):
                stop_if_asked()
                time.sleep(0.01)
        except Exception as error:
            ends.append(error.code)
            raise

    monkeypatch.setattr(claims, "compare", compare)
    return ends


def test_work_stops_when_its_client_has_gone(serve, endless):
    with pytest.raises(httpx.ReadTimeout):
        serve().post("/v1/compare", files=FILES, timeout=0.5)
    wait_for(lambda: endless == ["stopped"], 10)


def test_a_long_clip_is_stopped_at_the_time_limit(serve):
    frames = probe() * 6000
    answer = serve(seconds=0.01).post(
        "/v1/compare", files={"photo": photo(), "probe": frames[: len(frames) // 2]}
    )
    assert (answer.status_code, answer.json()["code"]) == (504, "time_limit")


def test_readiness_needs_no_token_and_tells_the_truth(serve, tmp_path):
    client = serve(tmp_path / "staff.db")
    statuses = [client.get("/ready", headers={"Authorization": ""}).status_code]
    store(client.gallery, "ada")
    statuses.append(client.get("/ready").status_code)
    (tmp_path / "staff.db").unlink()
    assert [*statuses, client.get("/ready").status_code] == [503, 200, 503]


def test_the_service_does_not_start_on_a_mistyped_gallery(cli, tmp_path):
    done = cli("serve", "--port", 0, "--gallery", tmp_path / "staf.db")
    assert (done.returncode, "serve --create" in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_the_service_erases_people_once_their_grace_is_over(serve, default, tmp_path, monkeypatch):
    gallery = serve(tmp_path / "staff.db").gallery
    store(gallery, "ada", expires="1d")
    store(gallery, "bob", expires="25d")
    now = entries.now() + timedelta(days=40)
    monkeypatch.setattr(entries, "now", lambda: now)
    serve(tmp_path / "staff.db", purge_after=timedelta(days=30))
    wait_for(lambda: [entry.id for entry in gallery.entries()] == ["bob"])


def test_people_and_events_are_listed_in_pages_for_admins_alone(serve):
    client = serve()
    store(client.gallery, *"abcde")
    assert client.patch("/v1/subjects/b", json={"suspended": True, "expires": "2035-01-31"}).json()[
        "suspended"
    ]
    assert client.patch("/v1/subjects/b", json={"expires": None}).status_code == 422
    for route, key, expected in ("/v1/subjects", "subjects", "abcde"), ("/v1/audit", "events", "abcdebb"):
        seen, after = [], 0
        while after is not None:
            page = client.get(route, params={"after": after, "limit": 2}).json()
            seen, after = seen + [row["id"] for row in page[key]], page["next"]
        assert "".join(seen) == expected
        assert (
            client.get(route, headers=bearer(client.tokens.create(key, verify_only=True))).status_code == 403
        )
    assert len(client.get("/v1/audit", params={"id": "b"}).json()["events"]) == 3


def test_scripts_are_served_as_scripts_whatever_the_system_says(serve):
    mimetypes.add_type("text/plain", ".js")
    assert serve().get("/page/main.js").headers["content-type"].startswith("text/javascript")
