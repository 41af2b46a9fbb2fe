"""What an operator is shown: who is in view, enrolled portraits, and who may see them."""

import base64
import hashlib
import io

import numpy as np
import PIL.Image
import pytest

import biover
from tests.support.cameras import View, http_camera, wait_for
from tests.support.clips import write_clip
from tests.support.scenes import scene
from tests.support.serving import bearer, jpeg, photo, probe, serve_fixture  # noqa: F401

VERIFY = "/v1/subjects/ada/verify"
PAIR = scene((640, 360), [(0, 170, 180, 130), (1, 470, 180, 130)])


@pytest.fixture
def client(serve):
    client = serve()
    client.gallery.enrol("ada", photo())
    return client


def pixels(data_url):
    return np.asarray(PIL.Image.open(io.BytesIO(base64.b64decode(data_url.partition(",")[2]))), float)


def marks(answer):
    """From the left."""
    return sorted(
        (mark for shown in answer["scenes"] for mark in shown["marks"]), key=lambda mark: mark["box"]["x"]
    )


@pytest.mark.parametrize("route", [VERIFY, "/v1/compare"])
def test_everyone_is_marked_and_one_can_be_judged_alone(client, route):
    files = {"probe": jpeg(PAIR)} | ({} if route == VERIFY else {"photo": photo()})

    def ask(**fields):
        return client.post(route, files=files, data={"pictures": True, **fields}).json()

    both = ask()
    holder, stranger = marks(both)
    assert (both["outcome"], holder["judged"], stranger["judged"]) == ("match", True, False)
    assert holder["box"] == both["box"] == both["seen"][holder["person"] - 1]["box"]
    assert np.abs(pixels(both["scenes"][0]["image"]) - PAIR).mean() < 3
    shown = pixels(both["portrait"]).astype(np.uint8)
    assert client.gallery.system.compare(shown, probe(0))

    alone = ask(person=stranger["person"])
    assert (alone["outcome"], alone["box"]) == ("no_match", stranger["box"])
    assert [mark["judged"] for mark in marks(alone)] == [False, True]
    assert ask(person=3)["code"] == "no_such_person"
    recorded = [event.code for event in client.gallery.audit() if event.action == "verify"]
    assert recorded == (["match", "no_match"] if route == VERIFY else [])


def test_each_person_of_several_files_is_shown_in_a_frame_that_holds_them(client, tmp_path):
    frames = [scene((320, 240), [(0, 100 + 20 * step, 120, 110)] * (step > 3)) for step in range(8)]
    still = scene((400, 240), [(1, 280, 120, 110)])
    clip = write_clip(tmp_path / "door.mp4", frames, fps=4)
    files = [("probe", clip.read_bytes()), ("probe", jpeg(still))]
    answer = client.post(VERIFY, files=files, data={"pictures": True, "start": 0.5}).json()
    assert [shown["frame"] for shown in answer["scenes"]] == [answer["frames"][0], 8]
    for shown in answer["scenes"]:
        assert np.abs(pixels(shown["image"]) - [*frames, still][shown["frame"]]).mean() < 3


def test_a_turned_probe_is_shown_as_it_was_judged_and_an_empty_one_is_shown_too(client):
    turned = client.post(VERIFY, files={"probe": jpeg(np.rot90(PAIR))}, data={"pictures": True, "rotate": 90})
    assert np.abs(pixels(turned.json()["scenes"][0]["image"]) - PAIR).mean() < 3
    wall = client.post(VERIFY, files={"probe": jpeg(scene((2600, 2), []))}, data={"pictures": True}).json()
    (shown,) = wall["scenes"]
    assert (wall["code"], shown["marks"], shown["width"]) == ("no_face", [], 2600)
    assert pixels(shown["image"]).shape[1] <= 1280


def test_nobody_is_marked_against_a_photo_that_was_refused(client, tmp_path):
    clip = write_clip(tmp_path / "door.mp4", [PAIR] * 4, fps=2)
    files = {"photo": jpeg(scene((200, 200), [])), "probe": clip.read_bytes()}
    answer = client.post(
        "/v1/compare", files=files, data={"pictures": True, "report": True, "start": 1.2}
    ).json()
    assert (answer["code"], [shown["frame"] for shown in answer["scenes"]]) == ("no_reference_face", [3])
    assert marks(answer) == []


def test_a_portrait_is_shown_until_erasure_and_each_view_is_recorded(client):
    client.gallery.suspend("ada")
    answer = client.get("/v1/portraits/ada")
    assert PIL.Image.open(io.BytesIO(answer.content)).format == "JPEG"
    assert answer.headers["Cache-Control"] == "no-store"
    *_, event = client.gallery.audit()
    assert (event.action, event.id, event.caller) == ("view", "ada", "test")
    client.gallery.erase("ada")
    client.gallery.enrol("bob", photo(1), keep_portrait=False)
    refusals = [client.get(f"/v1/portraits/{id}") for id in ("ada", "bob")]
    assert [(no.status_code, no.json()["code"]) for no in refusals] == [
        (404, "unknown_id"),
        (404, "no_portrait"),
    ]


def test_a_token_that_may_only_verify_sees_its_own_upload_and_no_portrait(client):
    door = bearer(client.tokens.create("door", verify_only=True))
    answer = client.post(VERIFY, headers=door, files={"probe": probe()}, data={"pictures": True}).json()
    assert (answer["outcome"], answer["portrait"], len(answer["scenes"])) == ("match", None, 1)
    assert (
        client.post(VERIFY, headers=door, files={"probe": probe()}, data={"report": True}).status_code == 403
    )


def test_a_comparisons_report_names_its_files_and_the_person_who_was_chosen(client):
    files = {"photo": ("<b>.jpg", photo()), "probe": ("door.jpg", jpeg(PAIR))}
    report = client.post("/v1/compare", files=files, data={"report": True, "person": 2}).json()["report"]
    for fact in ("&lt;b&gt;.jpg", "door.jpg", "person 2", hashlib.sha256(photo()).hexdigest()):
        assert fact in report


def test_a_cameras_picture_is_for_a_token_that_may_do_everything(serve):
    with http_camera(View((0, 160, 120, 90))) as url:
        client = serve(cameras={name: biover.Camera(f"{url}/stream", name) for name in ("door1", "door2")})
        client.gallery.enrol("ada", photo())
        wait_for(lambda: client.get("/ready").json()["cameras"]["door1"])
        fields = {"camera": "door1", "timeout": 30, "pictures": True}
        answer = client.post(VERIFY, data=fields).json()
        assert [mark["judged"] for mark in marks(answer)] == [True]
        assert pixels(answer["scenes"][0]["image"]).shape == (240, 320, 3)
        assert list(client.gallery.audit())[-1].camera == "door1"
        assert client.post(VERIFY, data=fields | {"person": 1}).status_code == 422

        reader = bearer(client.tokens.create("reader", camera="door1"))
        assert client.post(VERIFY, headers=reader, data=fields).status_code == 403
        rights = [client.get("/v1/access", headers=headers).json() for headers in ({}, reader)]
        assert [(own["cameras"], own["uploads"]) for own in rights] == [
            (["door1", "door2"], True),
            (["door1"], False),
        ]


def test_people_are_found_by_part_of_an_id_a_page_at_a_time(client):
    portrait = client.gallery.system.portrait(photo())
    for id in ("Zoë 1", "bob", "ZOË 2", "100%", "zoë 3"):
        client.gallery.enrol(id, portrait)

    def find(text, **page):
        answer = client.get("/v1/subjects", params={"find": text, **page}).json()
        return [subject["id"] for subject in answer["subjects"]], answer["next"]

    first, after = find(" zoe\u0308", limit=2)
    assert (first, find("zoë", limit=2, after=after)) == (["Zoë 1", "ZOË 2"], (["zoë 3"], None))
    assert (find("%"), find("nobody")) == ((["100%"], None), ([], None))
    assert len(find("")[0]) == 6


def test_an_unknown_id_is_refused_in_the_same_words_by_every_route(client):
    answers = [client.request(method, "/v1/subjects/ADA") for method in ("GET", "DELETE")]
    assert answers[0].json() == answers[1].json()
