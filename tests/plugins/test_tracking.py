"""One verdict for a clip."""

import json
import tracemalloc

import numpy as np
import PIL.Image
import pytest

import biover
from tests.support.clips import write_clip
from tests.support.people import passport, snapshot
from tests.support.scenes import scene

SIZE = (480, 200)


@pytest.fixture(scope="module")
def templates(default):
    return [default.enrol(passport(person)) for person in range(3)]


@pytest.fixture
def film(tmp_path):
    """`film(seconds, who)` makes a clip; `who(time)` lists (person, x, y, height)."""

    def make(seconds, who, size=SIZE, fps=10):
        frames = (scene(size, who(index / fps)) for index in range(round(seconds * fps)))
        return write_clip(tmp_path / f"{seconds}.mp4", frames, fps=fps)

    return make


def test_a_walker_is_one_person_with_a_span_and_several_frames(default, templates, film):
    clip = film(4, lambda time: [(0, 60 + 150 * (time - 1), 100, 56)] if 1 <= time < 3 else [])
    verdict = default.verify(templates[0], clip)
    assert (verdict.outcome, verdict.people) == ("match", 1)
    assert verdict.span == pytest.approx((1, 2.9), abs=0.15)
    assert 3 <= len(verdict.frames) == verdict.condition.frames <= 8
    assert verdict.box.contains(60 + 15 * (verdict.frames[0] - 10), 100)
    assert default.verify(templates[1], clip).outcome == "no_match"


def test_a_track_that_jumps_to_another_person_blends_no_one(default, templates, film):
    clip = film(4, lambda time: [(int(time >= 2), 240, 100, 56)])
    first, second, stranger = (default.verify(template, clip) for template in templates)
    assert (first.outcome, second.outcome, stranger.outcome) == ("match", "match", "no_match")
    assert max(first.frames) < 20 <= min(second.frames)


def test_people_who_cross_stay_apart(default, templates, film):
    clip = film(3, lambda time: [(0, 60 + 120 * time, 95, 56), (1, 420 - 120 * time, 105, 56)])
    assert [bool(default.verify(template, clip)) for template in templates] == [True, True, False]


def test_someone_who_comes_back_is_counted_once(default, templates, film):
    clip = film(5, lambda time: [(0, 100, 100, 56)] if time < 1 else [(0, 380, 100, 56)] if time > 4 else [])
    assert default.verify(templates[0], clip).people == 1


def test_start_end_and_region_choose_the_claimant(default, templates, film):
    clip = film(3, lambda time: [(0 if time < 1.5 else 2, 100, 100, 56), (1, 380, 100, 56)])
    assert default.verify(templates[0], clip, end=1.4)
    assert not default.verify(templates[0], clip, start=1.6)
    right = default.verify(templates[1], clip, region=(300, 0, 180, 200))
    assert (right.outcome, right.people, right.box.contains(380, 100)) == ("match", 1, True)
    assert not default.verify(templates[1], clip, region=(0, 0, 200, 200))


def test_a_small_claimant_who_shows_for_a_second_in_1080p_is_found_beside_a_large_bystander(
    default, templates, film
):
    def who(time):
        return [(1, 500, 500, 330), *([(0, 1400 + 100 * time, 400, 36)] if 0.5 <= time < 1.5 else [])]

    verdict = default.verify(templates[0], film(2, who, (1920, 1080)), claimant="any")
    assert (verdict.outcome, verdict.people) == ("match", 2)


def test_an_empty_clip_is_inconclusive(default, templates, film):
    assert default.verify(templates[0], film(1, lambda _: [])).outcome == "inconclusive"


def test_several_stills_are_fused_by_person(default, templates):
    verdict = default.verify(templates[0], snapshot(0), snapshot(1), passport(0))
    assert (verdict.outcome, verdict.people, verdict.frames) == ("match", 2, (0, 2))


def test_someone_in_a_still_and_two_clips_is_counted_once_and_has_the_last_span(default, templates, film):
    first, second = (film(seconds, lambda _: [(0, 240, 100, 56)]) for seconds in (2, 1))
    for probes in (first, second), (snapshot(0), second), (first, snapshot(0), second):
        verdict = default.verify(templates[0], *probes)
        assert (verdict.outcome, verdict.people) == ("match", 1)
        assert verdict.span == pytest.approx((0, 0.9), abs=0.15)


def test_two_clips_of_two_people_blend_no_one(default, templates, film):
    clips = film(2, lambda _: [(0, 240, 100, 56)]), film(1, lambda _: [(1, 240, 100, 56)])
    first, second = (default.verify(template, *clips) for template in templates[:2])
    assert (first.outcome, second.outcome, first.people) == ("match", "match", 2)
    assert max(first.frames) < 20 <= min(second.frames)


def test_a_truncated_clip_gives_a_verdict_and_counts_what_was_lost(default, templates, tmp_path):
    frames = (scene(SIZE, [(0, 100 + 5 * index, 100, 56)]) for index in range(50))
    clip = write_clip(tmp_path / "door.mp4", frames, container={"movflags": "faststart"})
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size * 4 // 5])
    verdict = default.verify(templates[0], clip)
    assert verdict.outcome == "match"
    assert 0 < verdict.frames_lost < 50


def test_eye_positions_are_refused_for_a_clip(default, templates, film):
    with pytest.raises(biover.InputError, match="give a region"):
        default.verify(templates[0], film(1, lambda _: []), eyes=[(10, 10), (40, 10)])


def test_memory_does_not_grow_with_the_clip(default, film):
    def peak(seconds):
        clip = film(seconds, lambda _: [(0, 240, 100, 56)], fps=2)
        tracemalloc.start()
        default.observe(clip)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    default.observe(snapshot(0))
    short = peak(12)
    assert peak(60) < 1.2 * short


def test_the_evidence_shows_the_reference_and_every_frame(cli, film, tmp_path):
    photo, out = tmp_path / "passport.png", tmp_path / "evidence.png"
    PIL.Image.fromarray(passport(0)).save(photo)
    result = cli("compare", photo, film(2, lambda _: [(0, 240, 100, 56)]), "--evidence", out, "--json")
    tiles = 2 + len(json.loads(result.stdout)["frames"])
    rows = np.asarray(PIL.Image.open(out))[100 + 84 :: 226, 16 + 84 :: 184]
    assert (rows.min(axis=2) < 250).sum() == tiles
    assert out.stat().st_mode & 0o077 == 0
