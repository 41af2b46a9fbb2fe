"""`biover generate`."""

import json

import numpy as np
import PIL.Image
import pytest
from typer.testing import CliRunner

import biover
from biover.cli.commands.generate import app
from tests.plugins.test_prototypes import difference
from tests.support.people import face, generator, passport

g = generator()


@pytest.fixture
def generate(tmp_path, monkeypatch):
    """The command without a process of its own, in an empty folder. It returns the JSON."""
    monkeypatch.chdir(tmp_path)

    def call(line, typed=None):
        return json.loads(
            CliRunner().invoke(app, [*line.split(), "--json"], typed, catch_exceptions=False).stdout
        )

    return call


def read(path):
    with PIL.Image.open(path) as image:
        return np.asarray(image.convert("RGB"))


def test_the_installed_command_writes_count_faces_with_no_model_files(run, tmp_path, monkeypatch):
    monkeypatch.setenv("BIOVER_MODELS", str(tmp_path / "none"))
    result = run(
        "generate", "--count", 3, "--seed", 7, "--set", "age=older", "--out", tmp_path / "new", "--json"
    )
    answer = json.loads(result.stdout)
    assert sorted(answer["files"]) == sorted(map(str, (tmp_path / "new").iterdir()))
    assert len(answer["files"]) == 3
    for path, seed in zip(answer["files"], answer["seeds"], strict=True):
        assert np.array_equal(read(path), g.render(g.face(seed, {"age": "older"})).image)


def test_neighbouring_seeds_share_no_face(generate):
    first, second = (generate(f"--seed {seed} --count 3 --width 32")["seeds"] for seed in (1, 2))
    assert len({*first, *second}) == 6


@pytest.mark.parametrize("name", ["a.png", "a.JPG", "a.webp", "a.gif"])
def test_every_format_says_that_it_is_synthetic(generate, name):
    generate(f"--out {name} --width 64")
    with PIL.Image.open(name) as image:
        assert "Synthetic face" in str(image.info)
        assert name == "a.gif" or b"trainedAlgorithmicMedia" in image.info["xmp"]


def test_a_morph_is_a_strip_or_an_animation(generate):
    generate("--seed 1 --to 2 --morph 4 --width 70 --out strip.png")
    frames = np.split(read("strip.png"), 4, axis=1)
    assert np.array_equal(frames[0], g.render(g.face(1), 70).image)
    assert np.array_equal(frames[-1], g.render(g.face(2), 70).image)
    generate("--typical --set smile=broad --morph 4 --width 70 --grey --out to-and-fro.gif")
    with PIL.Image.open("to-and-fro.gif") as animation:
        assert (animation.n_frames, animation.size) == (6, (70, 90))
    assert not np.ptp(read("to-and-fro.gif"), axis=2).any()


def test_a_photo_is_edited_by_description_or_by_example_and_never_replaced(generate):
    PIL.Image.fromarray(passport(0)).save("me.png")
    PIL.Image.fromarray(passport(1)).save("a.png")
    PIL.Image.fromarray(g.render(g.evolve(face(1), {"smile": 1})).image).save("b.png")
    for how in ("--set smile=broad", "--like a.png b.png"):
        assert generate(f"--photo me.png {how} --morph 2")["files"] == ["me-edited.png"]
        assert 0.3 < difference(*np.split(read("me-edited.png"), 2, axis=1)) < 8
    with pytest.raises(biover.InputError, match="would overwrite"):
        generate("--photo me.png --set age=older --out ./me.png")
    assert np.array_equal(read("me.png"), passport(0))
    PIL.Image.new("RGB", (99, 99)).save("blank.png")
    with pytest.raises(biover.InputError, match=r"one clear face in blank\.png"):
        generate("--like a.png blank.png")


def test_a_turned_head_is_not_edited(generate, data):
    turned = min((data / "london" / "neutral_left_3quarter").iterdir())
    with pytest.raises(biover.InputError, match="use a photo from the front"):
        generate(f"--photo {turned} --set smile=broad --config classical")


def test_a_random_face_can_be_drawn_again_from_the_seed_that_is_printed(generate):
    printed = CliRunner().invoke(app, ["--out", "a.png", "--width", "32"]).stdout
    generate(f"--seed {printed.split()[-1].strip('.')} --out b.png --width 32")
    assert np.array_equal(read("a.png"), read("b.png"))


def test_a_witness_types_changes(generate):
    generate(
        "--seed 4 --witness --method mixed --out w.png", "jaw=wide\n\nage=older\nundo\ndone\nage=older\n"
    )
    assert np.array_equal(read("w.png"), g.render(g.evolve(g.face(4), {"jaw": 1}, "mixed", 0.5)).image)


def test_controls_are_adjusted_by_option_by_morph_and_by_a_witness(generate):
    start = g.face(4, {"jaw": "wide"})
    expected = g.render(g.adjust(start, {"hair_colour": "grey", "age": 60}), 70).image
    line = "--seed 4 --set jaw=wide --width 70"
    generate(f"{line} --adjust hair_colour=grey --adjust age=60 --out a.png")
    generate(f"{line} --adjust hair_colour=grey,age=60 --morph 2 --out b.png")
    generate(
        f"{line} --adjust age=60 --witness --out c.png", "adjust hair_colour=grey\nadjust beard=1\nundo\n"
    )
    before, after = np.split(read("b.png"), 2, axis=1)
    assert np.array_equal(before, g.render(g.face(4), 70).image)
    assert all(np.array_equal(image, expected) for image in (read("a.png"), after, read("c.png")))


def test_the_properties_are_listed(generate):
    assert generate("--list")["controls"]["beard"] == {"none": 0, "stubble": 0.5, "full": 1}
    assert generate("--list")["properties"]["nose_length"] == {"short": -1, "average": 0, "long": 1}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--set nose=long --out new", "nose_length, nose_to_mouth"),
        ("--set age=old --out new", "younger, average, older"),
        ("--set hair_colour=red", "go with --adjust"),
        ("--adjust age=older", "middle_aged, old, or a number from 18 to 75"),
        ("--photo a.png --adjust beard=full", "don't go together"),
        ("--set older", "PROPERTY=LEVEL"),
        ("--set age=older --set age=younger", "twice"),
        ("--count 2 --out a.png", "need a folder"),
        ("--out a.tiff", r"\.png, \.jpg"),
        ("--to 1 --width 32 --out morph.mp4", r"\.webp, \.gif"),
        ("--method mixed", "add --witness"),
        ("--morph 3", "somewhere to go"),
        ("--to 1 --morph 100 --width 2000", "at most 25 frames"),
        ("--photo a.png --seed 0", "don't go together"),
        ("--eyes 1,2,3,4", "add --photo"),
        ("--model missing.biover", "no such file"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(generate, tmp_path, line, message):
    with pytest.raises(biover.BioverError, match=message):
        generate(line)
    assert not list(tmp_path.iterdir())
