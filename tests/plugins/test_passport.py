import dataclasses
import json

import cv2
import numpy as np
import pytest

from biover import AcquisitionError, InputError, read_image
from tests.support.documents import data_page, encoded, on_a4, pages
from tests.support.people import passport, snapshot


@pytest.fixture(scope="module")
def who(default):
    """Which of persons 0 and 1 a reference is enrolled as."""
    probes = [default.observe(snapshot(person)) for person in range(2)]

    def identify(source, **options):
        template = default.enrol(source, **options)
        [person] = [n for n, probe in enumerate(probes) if default.judge(template, probe).outcome == "match"]
        return person

    return identify


def checks(portrait):
    return {check.name: check for check in portrait.checks}


def warnings(portrait):
    return {check.name for check in portrait.checks if not check.passed}


def scaled(image, factor):
    how = cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
    return cv2.resize(image, None, fx=factor, fy=factor, interpolation=how)


def has_writing(image):
    return bool((image[..., 2].astype(int) - image[..., 0] > 150).any())


def filling(default, photo):
    return photo[default.pipeline.detect(photo)[0].box.window(*photo.shape[1::-1])]


def test_an_upright_photo_costs_one_detection(default, monkeypatch):
    calls, detect = [], default.pipeline.detect
    monkeypatch.setattr(default.pipeline, "detect", lambda image: calls.append(1) or detect(image))
    default.portrait(passport(0))
    assert len(calls) == 1


@pytest.mark.parametrize("turns", [1, 2, 3])
@pytest.mark.parametrize("person", range(4))
def test_a_turned_photo_gives_the_same_portrait(person, turns, default):
    turned = default.portrait(np.rot90(passport(person), turns))
    assert np.array_equal(turned.image, default.portrait(passport(person)).image)


@pytest.mark.parametrize("degrees", [-25, -12, 4, 18])
def test_a_skewed_scan_is_measured_and_levelled(degrees, default, who):
    sheet = np.pad(data_page(passport(0)), [(300, 300), (300, 0), (0, 0)], "edge")
    turn = cv2.getRotationMatrix2D((560, 780), -degrees, 1)
    portrait = default.portrait(
        cv2.warpAffine(sheet, turn, sheet.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    )
    assert checks(portrait)["roll"].value == pytest.approx(degrees, abs=3)
    assert checks(default.portrait(portrait.image))["roll"].passed
    assert not has_writing(portrait.image)
    assert who(portrait) == 0


@pytest.mark.parametrize("turns", range(4))
def test_a_detector_that_is_always_sure_still_gets_the_turn_right(turns, default, monkeypatch):
    detect = default.pipeline.detect
    monkeypatch.setattr(
        default.pipeline,
        "detect",
        lambda image: [dataclasses.replace(one, confidence=1) for one in detect(image)],
    )
    assert np.array_equal(
        default.portrait(np.rot90(passport(1), turns)).image, default.portrait(passport(1)).image
    )


def test_a_face_that_fills_the_frame(default, who):
    assert who(filling(default, passport(0))) == 0


def test_48_megapixels(default, who):
    portrait = default.portrait(cv2.resize(passport(0), (6110, 7856)))
    assert max(portrait.image.shape) <= 800
    assert checks(portrait)["eye distance"].value > 1000
    assert who(portrait) == who(portrait.image) == 0


@pytest.mark.parametrize("turns", range(4))
def test_a_data_page_on_a4_gives_the_real_portrait_alone(turns, default, who):
    scan = on_a4(data_page(passport(0), ghost_photo=passport(1)), turns=turns)
    portrait = default.portrait(encoded(scan, "PDF", resolution=300) if turns % 2 else scan)
    eyes = checks(default.portrait(passport(0)))["eye distance"].value
    assert checks(portrait)["eye distance"].value == pytest.approx(eyes * 413 / 420, rel=0.12)
    assert "head size" not in checks(portrait)
    assert not has_writing(portrait.image)
    assert who(portrait) == who(portrait.image) == 0
    found = default.pipeline.detect(portrait.image)[0]
    assert found.box.overlap(portrait.detection.box) > 0.8


def test_a_tight_print_lets_no_writing_in(default, who):
    portrait = default.portrait(data_page(filling(default, passport(0))))
    assert not has_writing(portrait.image)
    assert who(portrait.image) == 0


@pytest.mark.parametrize("person", ["001", "004", "007", "010"])
@pytest.mark.parametrize("on_page", [False, True])
def test_a_straight_cheek_is_not_taken_for_the_edge_of_a_print(person, on_page, default, data):
    photo = read_image(next(data.glob(f"london/neutral_front/{person}_*.jpg")))
    source = np.pad(photo, [(0, 0), (0, 600 * on_page), (0, 0)], "edge")
    crop = default.portrait(source).image
    _, _, (x, y), _ = cv2.minMaxLoc(cv2.matchTemplate(photo[..., 1], crop[..., 1], cv2.TM_SQDIFF))
    assert np.array_equal(crop, photo[y : y + crop.shape[0], x : x + crop.shape[1]])


def test_pitch_is_never_reported_as_checked(default):
    assert "yaw" in (names := checks(default.portrait(passport(0))))
    assert "pitch" not in names


def test_a_ghost_of_full_size_is_passed_over(who):
    assert who(data_page(passport(0), ghost=1, ghost_photo=passport(1))) == 0


def test_two_faces_of_like_size_need_a_choice(default, who):
    pair = np.hstack([passport(1), passport(0)])
    with pytest.raises(
        AcquisitionError, match=r"2 faces of like size.*its number \(1 to 2, counted from the left"
    ):
        default.enrol(pair)
    assert [who(pair, face=number) for number in (1, 2)] == [1, 0]
    assert who(np.rot90(pair, 2), face=1) == 1
    with pytest.raises(AcquisitionError, match="no face 3"):
        default.enrol(pair, face=3)
    with pytest.raises(InputError, match="counted from 1"):
        default.enrol(pair, face=0)


def test_a_neighbour_is_left_out_of_the_portrait(default, who):
    faces = [cv2.resize(filling(default, passport(person)), (200, 270)) for person in (0, 1)]
    portrait = default.portrait(np.pad(np.hstack(faces), [(90, 90), (90, 90), (0, 0)], "edge"), face=2)
    assert (portrait.image[len(portrait.image) // 2, :8] == 128).all()
    assert who(portrait.image) == 1


def test_a_small_bystander_is_passed_over(who):
    photo = np.pad(passport(0), [(0, 0), (200, 0), (0, 0)], "edge")
    photo[:216, :168] = scaled(passport(1), 0.4)
    assert who(photo) == 0


def test_every_page_is_searched(default, who):
    first, second = (data_page(passport(person), 150) for person in (0, 1))
    assert who(pages([np.full_like(first, 255), first], "PDF")) == 0
    with pytest.raises(AcquisitionError, match="by page"):
        default.enrol(pages([first, second], "TIFF"))
    assert who(pages([first, second], "TIFF"), face=2) == 1


def test_given_eyes(default, who):
    pair = np.hstack([passport(1), passport(0)])
    eyes = default.pipeline.detect(passport(0))[0].landmarks[:2] + np.array([420, 0])
    assert who(pair, eyes=eyes) == 0
    with pytest.raises(InputError, match="outside the reference, which is 420x540"):
        default.enrol(passport(0), eyes=eyes)


def test_the_checks_measure_what_they_name(default):
    photo = passport(0)
    portrait = default.portrait(photo, eyes=[(160, 250), (260, 250)])
    assert {name: check.value for name, check in checks(portrait).items() if name != "sharpness"} == {
        "eye distance": 100,
        "roll": 0,
        "exposure": pytest.approx(0, abs=5),
        "head size": 52,
    }
    assert str(portrait.checks[0]) == "ok       eye distance  100 px        at least 90 px"
    json.dumps([dataclasses.asdict(check) for check in portrait.checks], allow_nan=False)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("eye distance", lambda photo: scaled(photo, 0.6)),
        ("roll", lambda photo: cv2.warpAffine(photo, cv2.getRotationMatrix2D((210, 270), 15, 1), (420, 540))),
        ("sharpness", lambda photo: cv2.GaussianBlur(photo, (0, 0), 5)),
        ("exposure", lambda photo: photo // 6),
        ("exposure", lambda photo: cv2.convertScaleAbs(photo, alpha=1.6)),
        ("head size", lambda photo: np.pad(photo, [(0, 0), (150, 150), (0, 0)], "edge")),
    ],
)
def test_a_fault_is_a_warning_and_no_refusal(name, spoil, default):
    assert name in warnings(default.portrait(spoil(passport(0)))) - warnings(default.portrait(passport(0)))


def test_a_head_covering_changes_no_check(default):
    photo = passport(0)
    found = default.pipeline.detect(photo)[0]
    oval = np.zeros_like(photo)
    cv2.ellipse(oval, (found.box.centre, (found.box.width, found.box.height), 0), (1, 1, 1), -1)
    bare, covered = (default.portrait(one, eyes=found.landmarks) for one in (photo, photo * oval))
    assert warnings(covered) == warnings(bare)
    assert checks(covered)["exposure"] == checks(bare)["exposure"]


@pytest.mark.parametrize(
    ("cause", "spoil"),
    [
        ("px high", lambda photo: scaled(photo, 0.1)),
        ("too blurred", lambda photo: cv2.GaussianBlur(photo, (0, 0), 14)),
        ("no face was found", lambda photo: np.full_like(photo, 200)),
    ],
)
def test_a_very_poor_reference_is_refused(cause, spoil, default):
    with pytest.raises(AcquisitionError, match=cause):
        default.enrol(spoil(passport(0)))


def test_given_eyes_do_not_make_a_blank_picture_a_face(default):
    with pytest.raises(AcquisitionError, match="too dark or washed out"):
        default.enrol(np.full((300, 300, 3), 90, np.uint8), eyes=[(110, 140), (190, 140)])


def test_web_photos_enrol(default, data):
    photos = sorted(data.glob("cfp/*/frontal_03.jpg"))[::5] + sorted(data.glob("orl/*/4.pgm"))
    assert all(default.portrait(photo).checks for photo in photos)
