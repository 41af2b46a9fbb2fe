"""Stills and clips that lie on their side, and things that only look like a face."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biover
from benchmarks.data import rows
from tests.support.clips import write_clip
from tests.support.people import passport
from tests.support.scenes import scene

SIZE = 320, 200
TURNS = st.sampled_from([0, 90, 180, 270])


@pytest.fixture(scope="module")
def templates(default):
    return [default.enrol(passport(person)) for person in range(4)]


def lying(picture, degrees):
    """So that a turn of that many degrees clockwise puts it right."""
    return np.ascontiguousarray(np.rot90(picture, degrees // 90))


def stored_centre(x, y, degrees):
    marked = np.zeros(SIZE[::-1], bool)
    marked[y, x] = True
    return np.argwhere(lying(marked, degrees))[0, ::-1]


@given(person=st.integers(0, 3), height=st.integers(44, 130), degrees=TURNS)
def test_a_still_is_turned_by_its_face_whoever_is_claimed(default, templates, person, height, degrees):
    still = lying(scene(SIZE, [(person, 200, 100, height)]), degrees)
    holder, stranger = (default.verify(templates[claimed], still) for claimed in (person, person - 1))
    assert (bool(holder), bool(stranger)) == (True, False)
    assert holder.framing.rotate == stranger.framing.rotate == degrees
    assert holder.box.contains(*stored_centre(200, 100, degrees))


@pytest.mark.parametrize("name", ["default", "embedded"])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_clip_is_turned_and_its_region_is_in_the_stored_frame(name, degrees, tmp_path):
    system = biover.load(name)
    frames = (lying(scene(SIZE, [(0, 70 + step, 100, 70), (1, 240, 100, 70)]), degrees) for step in range(10))
    clip, template = write_clip(tmp_path / "clip.mp4", frames, fps=10), system.enrol(passport(0))
    verdict = system.verify(template, clip)
    assert (verdict.outcome, verdict.people, verdict.framing.rotate) == ("match", 2, degrees)
    assert verdict.box.contains(*stored_centre(72, 100, degrees))
    for x, matches in (75, True), (240, False):
        region = [*(stored_centre(x, 100, degrees) - 60), 120, 120]
        assert bool(system.verify(template, clip, region=region)) is matches


def test_the_backs_of_heads_are_not_people(default, data):
    capture = default.observe(data / "videos/one-by-one-person-detection.mp4")
    assert len(capture.tracks) <= 2  # two of those who pass show a part of their face


@pytest.mark.parametrize("smear", [(60, 1), (90, 1), (1, 70)])
def test_a_large_smeared_face_is_no_evidence_against_the_holder(default, data, smear):
    index = {
        (row["subject"], row["expression"]): row["path"]
        for row in rows("london", "test")
        if row["yaw"] == "0"
    }
    outcomes = []
    for subject in sorted({subject for subject, _ in index})[:12]:
        smeared = cv2.blur(biover.read_image(index[subject, "smiling"]), smear)
        outcomes.append(default.compare(index[subject, "neutral"], smeared).verdict.outcome)
    assert outcomes.count("no_match") <= 2
