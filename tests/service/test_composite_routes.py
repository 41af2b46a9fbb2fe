"""The routes of the composite tool."""

import io

import numpy as np
import PIL.Image

from tests.support.people import generator
from tests.support.serving import serve_fixture  # noqa: F401


def test_a_composite_is_the_librarys_face_and_says_that_it_is_synthetic(serve):
    client, faces = serve(), generator()
    picture = PIL.Image.open(
        io.BytesIO(client.post("/v1/composite", json={"seed": 3, "levels": {"age": 1}}).content)
    )
    assert np.array_equal(picture, faces.render(faces.evolve(faces.face(3), {"age": 1})).image)
    assert "Synthetic" in picture.info["Description"]
    assert "choose from" in client.post("/v1/composite", json={"levels": {"agee": 1}}).json()["reason"]


def test_controls_are_set_after_the_prototypes_and_read_back(serve):
    client, faces = serve(), generator()
    form = {"seed": 3, "levels": {"jaw": 1}, "controls": {"age": 60, "beard": 1}}
    sketch = faces.adjust(faces.evolve(faces.face(3), form["levels"]), form["controls"])
    picture = PIL.Image.open(io.BytesIO(client.post("/v1/composite", json=form).content))
    assert np.array_equal(picture, faces.render(sketch).image)
    controls = client.post("/v1/composite/controls", json=form).json()
    assert {control["name"]: control["level"] for control in controls} == faces.levels(sketch)
    refused = client.post("/v1/composite", json={"controls": {"age": 1}})
    assert (refused.status_code, "from 18 to 75" in refused.json()["reason"]) == (422, True)
