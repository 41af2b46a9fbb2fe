"""What can't be a reference, and what must stay one."""

from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biover
from benchmarks.data import rows, write_list
from benchmarks.shipping.suitability import labelled
from tests.support.people import passport, snapshot

EYES = [[110, 150], [210, 150]]


def altered(system, person, kind, seed=0):
    (face,) = system.pipeline.detect(passport(person))
    return biover.alter(passport(person), face, kind, np.random.default_rng(seed)), face.landmarks[:2]


def refusal(system, photo, **options):
    with pytest.raises(biover.AcquisitionError) as caught:
        system.enrol(photo, **options)
    return caught.value


def page_of_text():
    page = PIL.Image.new("RGB", (320, 400), "white")
    PIL.ImageDraw.Draw(page).text((8, 8), "THE QUICK BROWN FOX 0123\n" * 14, "black", font_size=22)
    return np.asarray(page)


@pytest.mark.parametrize("given_eyes", [False, True])
@pytest.mark.parametrize(
    ("kind", "code", "advice"),
    [
        ("sunglasses", "reference_eyes_hidden", "without sunglasses"),
        ("mask", "reference_mouth_hidden", "without a mask"),
        ("pixelation", "reference_pixelated", "original photo"),
        ("photocopy", "reference_degraded", "scan the photo itself"),
        ("cartoon", "no_reference_face", "photo"),
    ],
)
def test_a_spoilt_reference_is_refused_with_what_to_change(default, kind, code, advice, given_eyes):
    photo, eyes = altered(default, 1, kind, seed=2)
    error = refusal(default, photo, eyes=eyes if given_eyes else None)
    assert (error.code, advice in str(error)) == (code, True)


@pytest.mark.parametrize("name", ["default", "embedded"])
def test_a_profile_is_refused_with_or_without_given_eyes(default, data, name):
    system, photo = (
        biover.load(name),
        next(row["path"] for row in rows("london", "test") if row["yaw"] == "90"),
    )
    assert refusal(system, photo).code == "reference_profile"
    refusal(system, photo, eyes=default.pipeline.detect(biover.read_image(photo))[0].landmarks[:2])


def test_given_eyes_make_no_face_of_a_page_of_text(default):
    assert refusal(default, page_of_text(), eyes=EYES).code == "no_reference_face"
    verdict = default.verify(default.enrol(passport(0)), page_of_text(), eyes=EYES)
    assert (verdict.outcome, verdict.code) == ("inconclusive", "no_face")


@given(
    person=st.integers(0, 9),
    kind=st.sampled_from(["glasses", "head_covering", "beard", "hat", "grey_print", "make_up"]),
    seed=st.integers(0, 99),
)
def test_an_ordinary_passport_enrols(default, person, kind, seed):
    assert len(default.enrol(altered(default, person, kind, seed)[0]).features) == 2


def test_a_probe_in_sunglasses_is_still_compared(default):
    photo, eyes = altered(default, 0, "sunglasses")
    for options in {}, {"eyes": eyes}:
        assert default.verify(default.enrol(snapshot(0)), photo, **options).code in ("match", "borderline")


def test_adding_a_check_keeps_this_one_and_an_empty_list_drops_it(default, register, desk):
    register("passes", "check", type("Passes", (), {"check": lambda self, presentation: None}))
    photo, _ = altered(default, 1, "mask")
    Path("more.yaml").write_text("extends: default\ncheck: [{use: passes}]")
    Path("none.yaml").write_text("extends: default\ncheck: []")
    refusal(biover.load("more.yaml"), photo)
    assert biover.load(biover.load("none.yaml").to_bytes()).enrol(photo).fingerprint == default.fingerprint


def test_a_classifier_of_ones_own_can_be_trained_and_used(default, data, desk):
    listed = write_list(
        desk / "photos.csv", (labelled(default, row) for row in rows("london", "development")[::5])
    )
    Path("model.yaml").write_text("use: fault_classifier\nhidden: 32\ncopies: 12\n")
    biover.train("model.yaml", listed).save("own.biover")
    Path("own.yaml").write_text("extends: default\ncheck: [{use: suitability, model: own.biover}]")
    system = biover.load("own.yaml")
    system.enrol(next(row["path"] for row in rows("london", "test") if row["yaw"] == "0"))
    refusal(system, page_of_text(), eyes=EYES)
