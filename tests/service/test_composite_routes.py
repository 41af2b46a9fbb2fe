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
