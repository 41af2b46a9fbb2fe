"""The library, the command line and HTTP give one answer, under one code."""

import json
from pathlib import Path

import numpy as np
import pytest

import biover
from tests.support.people import passport
from tests.support.scenes import scene
from tests.support.serving import jpeg, serve_fixture  # noqa: F401


@pytest.fixture
def files(desk):
    crowd = [(person % 20, 45 + 90 * (person % 10), 55 + 110 * (person // 10), 56) for person in range(60)]
    Path("crowd.jpg").write_bytes(jpeg(scene((900, 660), crowd)))
    Path("couple.jpg").write_bytes(jpeg(np.hstack([passport(0), passport(1)])))
    Path("notes.txt").write_text("not a picture")


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("photo", "probe", "code"),
    [
        ("passport.jpg", "door.jpg", "match"),
        ("passport.jpg", "stranger.jpg", "no_match"),
        ("passport.jpg", "wall.jpg", "no_face"),
        ("passport.jpg", "crowd.jpg", "too_many_people"),
        ("wall.jpg", "door.jpg", "no_reference_face"),
        ("couple.jpg", "door.jpg", "ambiguous_reference"),
        ("wall.jpg", "notes.txt", "bad_input"),
    ],
)
def test_compare_gives_one_code_and_score_by_every_route(default, cli, serve, photo, probe, code):
    try:
        library = default.compare(photo, probe).verdict.as_dict()
    except biover.BioverError as error:
        library = {"code": error.code, "score": None, "reason": str(error)}
    command = json.loads(cli("compare", photo, probe, "--json").stdout)
    uploads = {"photo": Path(photo).read_bytes(), "probe": Path(probe).read_bytes()}
    http = serve().post("/v1/compare", files=uploads).json()
    assert {(answer["code"], answer["score"]) for answer in (library, command, http)} == {
        (code, library["score"])
    }
    assert "--" not in library["reason"] + http["reason"]


def test_an_unknown_id_has_one_code_and_each_front_ends_own_advice(desk, cli, serve):
    client = serve()
    client.gallery.enrol("ada", "passport.jpg")
    command = json.loads(cli("verify", "bob", "door.jpg", "--gallery", client.gallery.name, "--json").stdout)
    http = client.post("/v1/subjects/bob/verify", files={"probe": Path("door.jpg").read_bytes()}).json()
    assert command["code"] == http["code"] == biover.UnknownIdError.code == "unknown_id"
    assert "`biover gallery list`" in command["reason"]
    assert "biover" not in http["reason"]
