"""Who in view may match."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import biover
from tests.support.clips import write_clip
from tests.support.people import passport
from tests.support.scenes import scene

SIZE = (640, 360)


@pytest.fixture(scope="module")
def template(default):
    return default.enrol(passport(0))


def codes(system, template, probe, **options):
    return [
        system.verify(template, probe, claimant=rule, **options).code for rule in ("nearest", "only", "any")
    ]


@settings(max_examples=10)
@given(holder=st.integers(56, 90), stranger=st.integers(1, 5))
def test_a_stranger_in_front_of_the_holder_or_their_badge_does_not_pass(default, template, holder, stranger):
    frame = scene(SIZE, [(stranger, 200, 180, 170), (0, 500, 200, holder)])
    assert codes(default, template, frame) == ["not_nearest", "not_nearest", "match"]
    assert default.verify(template, frame).outcome == "inconclusive"


def test_the_holder_in_front_passes_and_everyone_is_listed(default, template):
    frame = scene(SIZE, [(0, 200, 180, 170), (1, 500, 200, 70)])
    assert codes(default, template, frame) == ["match"] * 3
    holder, behind = default.verify(template, frame).seen
    assert (holder.code, behind.code) == (None, "not_nearest")
    assert holder.box.contains(200, 180)
    assert behind.box.contains(500, 200)


def test_company_of_like_size_stops_only_the_strict_rule_and_a_region_narrows_the_view_first(
    default, template
):
    frame = scene(SIZE, [(1, 160, 180, 140), (0, 480, 180, 115)])
    assert codes(default, template, frame) == ["match", "not_alone", "match"]
    assert codes(default, template, frame, region=(400, 100, 160, 160)) == ["match"] * 3


def test_a_stranger_in_front_of_other_strangers_is_no_match(default, template):
    assert default.verify(template, scene(SIZE, [(1, 200, 180, 170), (2, 500, 200, 50)])).code == "no_match"


def test_in_a_clip_only_those_seen_together_are_compared(default, template, tmp_path):
    stranger, holder = (1, 200, 180, 170), (0, 500, 200, 70)
    in_turn = [scene(SIZE, [stranger])] * 10 + [scene(SIZE, [holder])] * 10
    assert codes(default, template, write_clip(tmp_path / "a.mp4", in_turn, fps=10)) == ["match"] * 3
    together = write_clip(tmp_path / "b.mp4", [scene(SIZE, [stranger, holder])] * 10, fps=10)
    assert codes(default, template, together) == ["not_nearest", "not_nearest", "match"]


def test_a_config_sets_the_rule_and_a_saved_system_keeps_it(default, template, desk):
    Path("any.yaml").write_text("extends: default\nclaimant: any")
    system = biover.load(biover.load("any.yaml").to_bytes())
    assert system.verify(template, scene(SIZE, [(1, 200, 180, 170), (0, 500, 200, 70)]))
    with pytest.raises(biover.InputError, match="did you mean 'nearest'"):
        default.verify(template, "door.jpg", claimant="neerest")
