"""Named cameras, tokens that are tied to one, bare uploads, and the audit trail of all those."""

import pytest

import biover
from tests.support.cameras import PASSWORD, View, publishing, wait_for
from tests.support.serving import bearer, photo, probe, serve_fixture  # noqa: F401

VERIFY = "/v1/subjects/ada/verify"


@pytest.fixture
def client(serve, rtsp, request):
    with publishing(f"{rtsp}/{id(request)}", View((0, 160, 120, 90))) as url:
        client = serve(
            cameras={"door1": biover.Camera(url, "door1"), "door2": biover.Camera(f"{url}-off", "door2")}
        )
        client.put("/v1/subjects/ada", files={"photo": photo()})
        wait_for(lambda: client.get("/ready").json()["cameras"]["door1"])
        yield client


def test_a_named_camera_gives_a_verdict_that_the_audit_trail_explains(client):
    verdict = client.post(VERIFY, data={"camera": "door1", "timeout": 30}).json()
    *_, event = client.gallery.audit()
    assert (event.id, event.code, event.caller, event.camera) == ("ada", "match", "test", "door1")
    assert (event.fmr, event.calibration) == (verdict["fmr"], client.gallery.system.calibration)


def test_a_camera_that_is_down_shows_everywhere_and_gives_no_verdict(client, caplog):
    answer = client.post(VERIFY, data={"camera": "door2", "timeout": 0.2})
    assert (answer.status_code, answer.json()["code"]) == (503, "camera_unavailable")
    ready, metrics = client.get("/ready", headers={"Authorization": ""}), client.get("/metrics").text
    assert ready.json() == {"status": "degraded", "cameras": {"door1": True, "door2": False}}
    assert 'biover_camera_connected{camera="door2"} 0.0' in metrics
    *_, event = client.gallery.audit()
    assert (event.outcome, event.code, event.camera) == ("error", "camera_unavailable", "door2")
    assert PASSWORD not in answer.text + metrics + caplog.text


def test_a_request_never_supplies_an_address(client, rtsp):
    for fields in {"camera": f"{rtsp}/x"}, {"probe": f"{rtsp}/x"}, {"camera": "door3"}, {"fmr": 0.001}:
        answer = client.post(VERIFY, data=fields)
        assert (answer.status_code, PASSWORD in answer.text) == (422, False)


def test_a_token_that_is_tied_to_a_camera_can_use_nothing_else(client):
    headers = bearer(client.tokens.create("reader", camera="door1"))
    assert client.post(VERIFY, headers=headers, data={"timeout": 30}).json()["code"] == "match"
    assert client.post(VERIFY, headers=headers).status_code == 200
    assert client.post(VERIFY, headers=headers, data={"camera": "door2"}).status_code == 403
    assert client.post(VERIFY, headers=headers, files={"probe": probe()}).status_code == 403
    assert (
        client.post(VERIFY, headers=headers | {"Content-Type": "image/jpeg"}, content=probe()).status_code
        == 403
    )
    assert client.delete("/v1/subjects/ada", headers=headers).status_code == 403


def test_a_bare_jpeg_gives_the_verdict_that_a_form_does(serve):
    client = serve()
    client.put("/v1/subjects/ada", files={"photo": photo()})
    form = client.post(VERIFY, files={"probe": probe()}, data={"fmr": 0.0005}).json()
    pieces = iter([probe()[:1000], probe()[1000:]])
    assert (
        client.post(f"{VERIFY}?fmr=0.0005", headers={"Content-Type": "image/jpeg"}, content=pieces).json()
        == form
    )


def test_claims_for_unknown_and_erased_ids_are_recorded_and_name_nobody(serve):
    client = serve()
    client.put("/v1/subjects/ada", files={"photo": photo()})
    client.post(VERIFY, files={"probe": probe()})
    client.delete("/v1/subjects/ada")
    assert client.post(VERIFY, files={"probe": probe()}).status_code == 404
    events = list(client.gallery.audit())
    assert [event.code for event in events] == [None, "match", None, "unknown_id"]
    assert "ada" not in [value for event in events for value in event.as_dict().values()]
