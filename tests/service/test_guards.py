"""What the service refuses, and what it keeps to itself."""

import http.client
import json
import logging
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import biover
from biover.service import operations
from biover.service.tokens import Tokens
from tests.support.serving import bearer, photo, probe, serve_fixture  # noqa: F401


def announce(client, size, token=None):
    """Send the head of an upload and none of its body, and return the answer."""
    connection = http.client.HTTPConnection(client.base_url.host, client.base_url.port, timeout=10)
    headers = {"Content-Length": size, "Content-Type": "multipart/form-data; boundary=x"}
    connection.request("POST", "/v1/compare", headers=headers | bearer(token or client.token))
    with connection.getresponse() as response:
        connection.close()
        return response.status


def routes(client):
    paths = client.get("/openapi.json").json()["paths"]
    return [(method.upper(), path) for path in paths for method in paths[path] if path.startswith("/v1")]


def test_every_route_under_v1_needs_a_token_and_the_rest_need_none(serve):
    client = serve()
    stored = next(client.tokens.folder.iterdir()).stem
    for method, path in routes(client):
        for header in (
            "",
            "Bearer",
            "Bearer wrong",
            f"Bearer {stored}",
            f"Basic {client.token}",
            b"Bearer \xff",
        ):
            response = client.request(method, path, headers={"Authorization": header})
            assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
    for path in ("/", "/page/main.js", "/health", "/metrics", "/openapi.json"):
        response = client.get(path, headers={"Authorization": ""})
        assert (response.status_code, response.headers["Cache-Control"]) == (200, "no-store")
        assert "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_a_token_can_be_limited_to_verifying_and_revoked_while_serving(serve, run):
    client = serve()
    folder = "--tokens", client.tokens.folder
    door = bearer(run("tokens", "create", "door", "--verify-only", *folder).stdout.strip())
    allowed = [route for route in routes(client) if client.request(*route, headers=door).status_code != 403]
    assert allowed == [
        ("POST", "/v1/subjects/{id}/verify"),
        ("POST", "/v1/compare"),
        ("GET", "/v1/system"),
        ("GET", "/v1/access"),
    ]
    listed = json.loads(run("tokens", "list", "--json", *folder).stdout)["tokens"]
    assert listed == [
        {"name": "door", "verify_only": True, "camera": None},
        {"name": "test", "verify_only": False, "camera": None},
    ]
    run("tokens", "revoke", "door", *folder)
    assert client.get("/v1/system", headers=door).status_code == 401


def test_the_first_token_is_made_once_and_no_other_is_stored(tmp_path):
    tokens = Tokens(tmp_path / "tokens")
    tokens.create_first()
    first = tokens.first_file.read_text().strip()
    tokens.first_file.unlink()
    tokens.create_first()
    second = tokens.create("door")
    assert [tokens.check(token).name for token in (first, second)] == ["admin", "door"]
    kept = "".join(file.name + file.read_text() for file in tokens.folder.iterdir())
    assert first not in kept
    assert second not in kept
    for name, reason in [("door", "already named"), ("two\nlines", "letters")]:
        with pytest.raises(biover.InputError, match=reason):
            tokens.create(name)
    with pytest.raises(biover.InputError, match="not a directory; check --tokens"):
        Tokens(next(tokens.folder.iterdir())).create("door")


def test_a_body_is_refused_unread_for_its_token_or_size_and_cut_off_when_it_stalls(serve):
    client = serve(megabytes=1, stall=0.2)
    assert announce(client, 1000, token="wrong") == 401
    assert announce(client, (1 << 20) + 1) == 413
    assert announce(client, 1 << 20) == 408


def test_a_chunked_body_is_held_to_the_size_limit(serve):
    head = b'--x\r\nContent-Disposition: form-data; name="probe"; filename="a"\r\n\r\n'
    kind = {"Content-Type": "multipart/form-data; boundary=x"}
    response = serve(megabytes=1).post("/v1/compare", content=iter([head, bytes(2 << 20)]), headers=kind)
    assert (response.status_code, "1 MB" in response.json()["reason"]) == (413, True)


def test_each_token_has_its_own_rate(serve):
    client = serve(rate=0.01)
    first, second = client.get("/v1/system"), client.get("/v1/system")
    assert (first.status_code, second.status_code, announce(client, 1000)) == (200, 429, 429)
    assert 90 < int(second.headers["Retry-After"]) <= 100
    assert client.get("/v1/system", headers=bearer(client.tokens.create("other"))).status_code == 200


def test_overload_is_refused_and_not_queued(serve, monkeypatch):
    client, release = serve(workers=1, queue=1), threading.Event()
    monkeypatch.setattr(
        operations, "subjects", lambda *_: release.wait(30) and {"subjects": [], "next": None}
    )
    with ThreadPoolExecutor(2) as threads:
        callers = [bearer(client.tokens.create(name)) for name in ("first", "second")]
        held = [threads.submit(client.get, "/v1/subjects", headers=caller) for caller in callers]
        for _ in range(1000):
            if "biover_requests_open 3.0" in client.get("/metrics").text:
                break
            time.sleep(0.01)
        statuses = announce(client, 1000), client.get("/health").status_code
        release.set()
    assert statuses == (503, 200)
    assert [call.result().status_code for call in held] == [200, 200]
    assert client.get("/v1/system").status_code == 200


def test_logs_and_metrics_hold_no_id_file_name_score_or_token(serve, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG, "biover")
    caplog.set_level(logging.INFO, "uvicorn")
    client, id = serve(), "zq4711"
    client.put(f"/v1/subjects/{id}", files={"photo": (f"{id}.jpg", photo())})
    score = client.post(f"/v1/subjects/{id}/verify", files={"probe": probe()}).json()["score"]
    client.post(f"/v1/subjects/{id}x/verify", files={"probe": probe()})
    client.get(f"/{id}?token={client.token}")
    for error, status in [(KeyError(id), 500), (biover.PluginError(id), 500), (biover.GalleryError(id), 503)]:

        def fail(*_, error=error, **__):
            raise error

        monkeypatch.setattr(biover.System, "judge", fail)
        response = client.post(f"/v1/subjects/{id}/verify", files={"probe": probe()})
        assert (response.status_code, response.json()["outcome"]) == (status, "error")
    metrics = client.get("/metrics").text
    logged = "\n".join(record.getMessage() for record in caplog.records if "httpx" not in record.name)
    assert 'biover_verdicts_total{outcome="match"} 1.0' in metrics
    assert 'biover_requests_total{route="POST /v1/subjects/{id}/verify",status="500"} 2.0' in metrics
    assert re.search(r"PUT /v1/subjects/\{id\} 201 \d+ ms, token test.*KeyError at", logged, re.DOTALL)
    assert [word for word in (id, client.token, f"{score:.6f}"[:-1]) if word in logged + metrics] == []
