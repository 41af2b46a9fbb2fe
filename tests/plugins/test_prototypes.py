"""The face generator, through its Python interface."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biover
from benchmarks.generator.evolution import steps_to
from biover import InputError, Photo, Witness
from biover_plugins.prototypes import landmarks as marks
from biover_plugins.prototypes.canvas import grey, inner_face, nodes, oval
from biover_plugins.prototypes.correspondence import shape
from biover_plugins.prototypes.generator import MAX_LEVEL, Prototypes
from biover_plugins.prototypes.operators import compose, invert, moved, rec, texture
from biover_plugins.prototypes.space import SHIPPED
from tests.support.people import face, generator, passport, snapshot

g = generator()
seeds = st.integers(0, 2**32)
TRAITS = [*marks.MEASURES, "age", "gender"]


def measure(name, sketch):
    return marks.measure(name, moved(g.space.state["points"], sketch.vector.shape))


def embed(system, image):
    vector = system.pipeline.extract([system.portrait(image).face]).vectors[0, :128]
    return vector / np.linalg.norm(vector)


def difference(first, second):
    return np.abs(first.astype(float) - second).mean()


def test_the_same_seed_gives_the_same_face():
    again = Prototypes()
    assert np.array_equal(g.render(g.face(5)).image, again.render(again.face(5)).image)
    assert difference(g.render(g.face(5)).image, g.render(g.face(6)).image) > 5


def test_generated_people_are_found_and_distinct(default):
    vectors = np.array([embed(default, passport(person)) for person in range(12)])
    assert (vectors @ vectors.T - np.eye(12)).max() < 0.3
    assert vectors[0] @ embed(default, snapshot(0)) > 0.8


def test_the_source_gives_passport_photos_whose_landmarks_are_right(default):
    first, second = (Prototypes(count=2, seed=seed).portraits() for seed in (0, 1))
    assert [image.shape for image in first] == [(540, 420, 3)] * 2
    assert min(difference(*pair) for pair in itertools.combinations(first + second, 2)) > 3
    image, landmarks = g.render(face(0))
    assert np.linalg.norm(landmarks[1] - landmarks[0]) > 90
    assert np.abs(default.pipeline.detect(image)[0].landmarks - landmarks).max() < 15


def test_skin_tones_vary_and_no_property_chooses_them():
    def tone(sketch):
        return np.average(grey(g.space.basis.reference + sketch.vector.texture), weights=inner_face())

    tones = [tone(g.face(seed)) for seed in range(40)]
    assert min(tones) < 95 < 160 < max(tones)
    for name in TRAITS:
        assert abs(tone(g.prototype({name: 1})) - tone(g.prototype({name: -1}))) < 3


def test_the_shipped_space_is_small_and_has_no_row_for_each_person():
    assert SHIPPED.stat().st_size < 6e6
    assert not any({68, 136} & set(array.shape) for array in biover.read_model(SHIPPED).values())


@given(seeds)
def test_a_shape_and_its_inverse_cancel(seed):
    field = g.face(seed).vector.shape
    error = np.linalg.norm(compose(field, invert(field)), axis=2)
    assert np.quantile(error[oval(2, -1, 1.8, field.shape[1::-1])[..., 0] < 1], 0.95) < 0.5


@pytest.mark.parametrize("colour", [lambda picture: picture, grey])
def test_texture_undoes_rec(colour):
    vector = face(0).vector
    reference, own = colour(g.space.basis.reference), colour(vector.texture)
    assert np.abs(texture(rec(reference, own, vector.shape), reference, vector.shape) - own).mean() < 1.5


@pytest.mark.parametrize("search", ["blocks", "dis"])
def test_both_searches_recover_a_known_shape_in_other_light(search):
    reference = g.space.basis.reference
    true = (4 * np.sin(nodes()[..., ::-1] / 40)).astype(np.float32)
    found = shape(0.6 * rec(reference, 0 * reference, true) + 20, reference, search)
    features = g.space.state["points"][marks.FEATURES]
    assert np.linalg.norm(moved(features, found - true) - features, axis=1).mean() < 1


def test_vectorising_a_rough_guess_finds_the_face(default):
    image, landmarks = g.render(face(2))
    found = g.vectorise(Photo(image, landmarks + np.random.default_rng(0).normal(0, 3, (5, 2))))
    assert embed(default, g.render(found).image) @ embed(default, image) > 0.7


@pytest.mark.parametrize("name", marks.MEASURES)
def test_a_measure_moves_steadily_along_its_prototype(name):
    for start in (g.prototype({}), face(1)):
        sizes = [measure(name, g.evolve(start, {name: amount})) for amount in np.linspace(-1, 1, 7)]
        assert (np.diff(sizes) > 0).all()


@pytest.mark.parametrize("name", TRAITS)
def test_opposite_prototypes_average_to_the_mean_face(name):
    low, high = g.prototype({name: -1}), g.prototype({name: 1})
    mean, middle, end = (g.render(one, 140).image for one in (g.prototype({}), g.blend(low, high, 0.5), high))
    assert difference(middle, mean) < difference(end, mean)
    assert difference(middle, mean) < 0.2 * difference(g.render(face(0), 140).image, mean)


@given(seeds, st.sampled_from(list(marks.MEASURES)))
def test_a_described_face_fits_its_description_whatever_the_seed(seed, name):
    low, high = (measure(name, g.face(seed, {name: side})) for side in (-1, 1))
    assert low < measure(name, g.prototype({})) < high


def test_a_combined_prototype_has_every_property():
    for levels in ({"gender": -1, "age": 1}, {"nose_length": 1, "jaw": -1, "mouth_width": 1}):
        vector = g.prototype(levels).vector
        assert all(side * g.space.level(name, vector) > 0.6 for name, side in levels.items())


def test_each_method_follows_its_equation():
    x, p = face(0), g.prototype({"age": "older"}).vector.shape
    for method, kept in (("towards", 0.8), ("parallel", 1), ("mixed", 0.9)):
        assert np.allclose(
            g.evolve(x, {"age": "older"}, method, 0.2).vector.shape,
            kept * x.vector.shape + 0.2 * p,
            atol=1e-3,
        )


def test_the_mixed_method_needs_fewer_steps_than_plain_evolution():
    steps = {
        method: sum(steps_to(g.face(seed), g.face(50 + seed), method) for seed in range(8))
        for method in ("towards", "mixed")
    }
    assert steps["mixed"] < 0.8 * steps["towards"]


def test_parallel_deformation_stays_inside_the_space(default):
    sketch = face(0)
    for _ in range(60):
        sketch = g.evolve(sketch, {"jaw": "wide", "eye_opening": "narrow"})
    assert 2 < max(abs(g.space.level(name, sketch.vector)) for name in TRAITS) < MAX_LEVEL + 0.2
    assert default.pipeline.detect(g.render(sketch).image)


def test_a_witness_can_undo_changes_and_restarts():
    witness = Witness(g, start := face(0))
    witness.hear("Jaw = wide, age=older")
    changed = witness.sketch
    assert measure("jaw", changed) > measure("jaw", start)
    witness.hear("restart gender=female")
    assert np.array_equal(witness.sketch.vector.shape, g.prototype({"gender": "female"}).vector.shape)
    witness.hear("undo")
    assert witness.sketch is changed
    witness.undo()
    assert witness.sketch is start
    with pytest.raises(InputError, match="nothing to undo"):
        witness.undo()


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        ({"ethnicity": "any"}, "choose from: mouth_width, .*, smile, pose"),
        ({"age": "ancient"}, "younger, average, older"),
        ({"age": float("nan")}, "from -1 to 1"),
        ({"smile": -1}, "from 0 to 1"),
        ({"nose_length": 1, "Nose-Length": -1}, "twice"),
    ],
)
def test_a_wrong_description_lists_what_is_right(levels, message):
    with pytest.raises(InputError, match=message):
        g.face(0, levels)


def test_an_edit_changes_the_face_and_keeps_the_person_and_the_rest(default):
    image, landmarks = g.render(face(1))
    scene = np.pad(image, ((60, 60), (200, 10), (0, 0)), constant_values=90)
    same, smiling = g.edit(Photo(scene, np.add(landmarks, (200, 60))), [{}, {"smile": "broad"}])
    assert np.abs(same.astype(int) - scene).max() <= 1
    assert np.array_equal(smiling[:, :150], scene[:, :150])
    true = g.render(g.evolve(face(1), {"smile": 1})).image
    assert difference(smiling[60:-60, 200:-10], true) < 0.6 * difference(image, true)
    assert embed(default, smiling) @ embed(default, image) > 0.7


def test_a_change_carries_from_one_face_to_another():
    before, after, target, true = (
        g.render(g.evolve(face(person), {"smile": smile})) for person in (2, 3) for smile in (0, 1)
    )
    mouth = np.s_[320:400, 140:280]
    made = g.transfer(target, before, after)[0]
    assert difference(made[mouth], true.image[mouth]) < 0.75 * difference(
        target.image[mouth], true.image[mouth]
    )


def test_a_change_below_the_head_is_not_carried():
    before, target = g.render(face(2)), g.render(face(3))
    shrugging = before.image.copy()
    shrugging[440:-8] = before.image[448:]
    made = g.transfer(target, before, Photo(shrugging, before.landmarks))[0]
    assert difference(made[490:], target.image[490:]) < 0.1
