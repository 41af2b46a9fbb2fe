"""The controls: each sets its own property, and holds the others."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import biover
from benchmarks.generator.leakage import CHEEKS, CROWN
from biover_plugins.prototypes.controls.ageing import SHIPPED
from biover_plugins.prototypes.controls.proportions import REACH, sizes
from biover_plugins.prototypes.operators import moved
from tests.plugins.test_prototypes import difference, embed
from tests.support.people import face, generator

g = generator()
RANGES = {
    control.name: (min(control.levels.values()), max(control.levels.values())) for control in g.controls
}
NEUTRAL = [name for name in RANGES if name not in ("smile", "pose")]
CHIN = np.array([(x, 278.0) for x in range(125, 156, 3)])
UPPER_LIP = np.array([(x, 221.0) for x in range(122, 158, 2)])
FOREHEAD = np.array([(x, y) for x in (110.0, 120.0, 160.0) for y in range(92, 122)])
descriptions = st.fixed_dictionaries({}, optional={name: st.floats(*ends) for name, ends in RANGES.items()})


def proportions(sketch):
    return dict(zip(REACH, sizes(moved(g.space.cutout.points, g.vector(sketch).shape)), strict=True))


def pixels(sketch, places):
    x, y = moved(places, g.vector(sketch).shape).round().astype(int).T
    return g.render(sketch, 280).image[y, x].astype(float)


def colour(sketch, places):
    return pixels(sketch, places).mean(axis=0)


@pytest.mark.parametrize("name", NEUTRAL)
def test_a_control_shows_and_holds_the_other_proportions_and_colours(name):
    for start in (g.face(0), g.face(3)):  # dark hair and skin, and fair
        ends = [g.adjust(start, {name: end}) for end in RANGES[name]]
        low, high = (g.render(end, 280).image for end in ends)
        assert (np.abs(low.astype(int) - high).max(axis=2) > 20).sum() > 200
        for end in ends:
            assert proportions(end) | {name: 0} == pytest.approx(proportions(start) | {name: 0}, rel=1e-3)
            assert name == "hair_colour" or np.abs(colour(end, CROWN) - colour(start, CROWN)).max() < 2
            assert name == "skin_tone" or np.abs(colour(end, CHEEKS) - colour(start, CHEEKS)).max() < 10


@pytest.mark.parametrize("name", REACH)
def test_a_proportion_reaches_the_same_size_on_any_face(name):
    mean = proportions(g.prototype({}))[name]
    for seed, level in ((0, -1), (6, -0.3), (15, 1)):
        size = proportions(g.adjust(g.face(seed), {name: level}))[name]
        assert size == pytest.approx(mean * (1 + level * REACH[name]), rel=1e-3)


def test_face_width_shows_in_the_outline():
    narrow, wide = (g.render(g.adjust(face(0), {"face_width": side}), 280).image for side in (-1, 1))
    assert (wide[190].min(axis=1) < 190).sum() > 1.2 * (narrow[190].min(axis=1) < 190).sum()


@pytest.mark.parametrize("seed", [0, 3])
def test_colours_are_what_their_words_say(seed):
    def hair(word):
        return colour(g.adjust(g.face(seed), {"hair_colour": word}), CROWN)

    assert hair("black").mean() < 45 < hair("brown").mean() < 90 < hair("grey").mean() < hair("white").mean()
    assert np.ptp(hair("grey")) < 10 < 50 < np.ptp(hair("blond"))
    assert hair("red")[0] > 1.5 * hair("red")[1]
    tones = [colour(g.adjust(g.face(seed), {"skin_tone": level}), CHEEKS).mean() for level in (-1, 0, 1)]
    assert tones == pytest.approx([180, 123, 69], abs=20)


def test_facial_hair_grows_in_its_own_place_and_takes_the_colour_of_the_hair():
    bare = g.adjust(g.face(4), {"hair_colour": "black", "beard": "none", "moustache": "none"})
    for name, own, other in (("beard", CHIN, UPPER_LIP), ("moustache", UPPER_LIP, CHIN)):
        none, stubble, full = (g.adjust(bare, {name: word}) for word in ("none", "stubble", "full"))
        assert colour(none, own).mean() > colour(stubble, own).mean() + 20 > colour(full, own).mean() + 40
        assert np.abs(colour(full, other) - colour(none, other)).max() < 3
        assert colour(g.adjust(full, {"hair_colour": "white"}), own).mean() > 120


def test_a_seeds_own_stubble_can_be_shaved():
    stubbly = g.face(15)
    assert g.levels(stubbly)["moustache"] > 0.1
    shaven = g.adjust(stubbly, {"moustache": "none"})
    assert colour(shaven, UPPER_LIP).mean() > colour(stubbly, UPPER_LIP).mean() + 10


def test_age_deepens_wrinkles_and_keeps_the_person(default):
    faces = [g.adjust(g.face(2), {"age": years}) for years in (18, 45, 60, 75)]
    roughness = [np.abs(np.diff(pixels(aged, FOREHEAD)[:, 0])).mean() for aged in faces]
    assert (np.diff(roughness) > 0).all()
    young, *_, old = (embed(default, g.render(aged).image) for aged in faces)
    assert 0.5 < young @ old < 0.9


@pytest.mark.parametrize("name", NEUTRAL)
def test_setting_a_control_where_the_face_stands_changes_little(name):
    start = g.face(1)
    kept = g.adjust(start, {name: g.levels(start)[name]})
    assert difference(g.render(kept, 140).image, g.render(start, 140).image) < 1.5


@settings(max_examples=15)
@given(st.integers(0, 2**32), descriptions)
def test_any_description_gives_a_face_in_any_order(default, seed, levels):
    together, singly = g.adjust(g.face(seed), levels), g.face(seed)
    for name in reversed(levels):
        singly = g.adjust(singly, {name: levels[name]})
    image = g.render(together, 200).image
    assert difference(image, g.render(singly, 200).image) < 0.01
    assert default.pipeline.detect(image)
    assert g.levels(together).items() >= levels.items()
    assert all(RANGES[name][0] <= level <= RANGES[name][1] for name, level in g.levels(together).items())


def test_a_control_stays_through_the_papers_operators():
    held = g.adjust(face(0), {"jaw": "narrow"})
    evolved = g.evolve(held, {"gender": "male"})
    assert proportions(evolved)["jaw"] == pytest.approx(proportions(held)["jaw"], rel=1e-3)
    assert proportions(evolved)["eye_opening"] < 0.97 * proportions(held)["eye_opening"]


def test_the_shipped_ageing_is_small_and_holds_only_two_changes():
    assert SHIPPED.stat().st_size < 600_000
    assert {name.split("/")[0] for name in biover.read_model(SHIPPED)} == {"younger", "older"}
