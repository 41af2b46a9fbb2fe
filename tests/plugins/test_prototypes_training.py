"""Training a face space, and properties of one's own."""

import numpy as np
import PIL.Image
import pytest

import biover
from benchmarks.data import write_list
from biover_plugins.prototypes import landmarks as marks
from biover_plugins.prototypes.operators import moved
from tests.plugins.test_prototypes import measure
from tests.support.people import generator


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    """24 generated people. Half have a dark spot between the brows, and all but four have a .tem file."""
    folder, g, rows = tmp_path_factory.mktemp("people"), generator(), []
    for person in range(24):
        sketch, path = g.face(person), folder / f"{person}.png"
        image, five = g.render(sketch, 280)
        x, y = five[:2].mean(axis=0).astype(int)
        image[y - 16 : y - 4, x - 6 : x + 6] //= 1 + 2 * (person % 2)
        PIL.Image.fromarray(image).save(path, compress_level=1)
        if person >= 4:
            np.savetxt(
                path.with_suffix(".tem"),
                moved(g.space.state["points"], sketch.vector.shape),
                header="189",
                comments="",
            )
        points = {
            f"{name}_{axis}": value
            for name, point in zip(biover.LANDMARKS, five, strict=True)
            for axis, value in zip("xy", point, strict=True)
        }
        labels = {"Spot": ("No", "TRUE")[person % 2], "build": measure("face_width", sketch)}
        rows.append({"path": path, "subject": person, **labels, **points})
    return rows


@pytest.fixture
def train(rows, tmp_path):
    def trained(settings, rows=rows):
        (tmp_path / "mine.yaml").write_text(f"use: face_space\n{settings}")
        biover.train(tmp_path / "mine.yaml", write_list(tmp_path / "list.csv", rows)).save(
            tmp_path / "mine.biover"
        )
        return biover.load_generator(tmp_path / "mine.biover")

    return trained


def spot(g, level):
    image, five = g.render(g.prototype({"spot": level}), 280)
    x, y = five[:2].mean(axis=0).astype(int)
    return image[y - 13 : y - 7, x - 3 : x + 3].mean()


def test_columns_of_words_and_of_numbers_become_properties(train):
    mine = train("properties: {spot: [no, yes], build: [slim, heavy]}")
    assert [one.name for one in mine.properties] == [one.name for one in generator().properties] + [
        "spot",
        "build",
    ]
    assert spot(mine, "yes") < 0.6 * spot(mine, "no")
    slim, heavy = (measure("face_width", mine.face(3, {"build": level})) for level in ("slim", "heavy"))
    assert heavy > slim + 4


def test_too_few_smiles_to_learn_from_are_reported(train, rows, caplog):
    smiling = [row | {"subject": person, "expression": "smiling"} for person, row in enumerate(rows[16:19])]
    train("properties: {spot: [no, yes]}", rows[:16] + smiling)
    assert "smiling photos are left out: they show 3 people, and need 16" in caplog.text


def test_a_grey_space_from_scratch_takes_in_unmarked_photos(train, default):
    mine = train(
        "from_scratch: true\ncolour: false\ncomponents: 8\nsearch: blocks\nproperties: {spot: [no, yes]}"
    )
    assert [one.name for one in mine.properties] == [*marks.MEASURES, "spot"]
    assert spot(mine, "yes") < 0.6 * spot(mine, "no")
    photo = mine.render(mine.face(0, {"jaw": "wide"}))
    assert not np.ptp(photo.image, axis=2).any()
    assert default.pipeline.detect(photo.image)
    assert "gender" not in mine.levels(mine.face(0))
    aged = mine.render(mine.adjust(mine.face(0), {"age": 70, "hair_colour": "red", "beard": 1})).image
    assert not np.ptp(aged, axis=2).any()
    assert default.pipeline.detect(aged)
    assert mine.edit(photo, [{"jaw": "narrow"}])[0].shape == photo.image.shape


@pytest.mark.parametrize(
    ("settings", "people", "message"),
    [
        ("properties: {Ethnicity: [a, b]}", 24, "does not make faces to order by ethnicity"),
        ("properties: {beard: [no, yes]}", 24, "no values in a column 'beard'"),
        ("properties: {spot: [no, some]}", 24, "holds 'yes'; use no, average, some"),
        ("properties: {spot: [no, yes]}", 9, "only 5 people have spot=no"),
        ("properties: {spot: [no, yes]}", 3, "8 people or more"),
        ("from_scratch: true", 9, r"\.tem file"),
        ("colour: false", 24, "add `from_scratch: true`"),
    ],
)
def test_what_cannot_be_learnt_is_refused(train, rows, settings, people, message):
    with pytest.raises(biover.BioverError, match=message):
        train(settings, rows[:people])
