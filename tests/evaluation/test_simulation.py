import json

import numpy as np
import PIL.Image
import pytest

import biover
from benchmarks.data import rows as index
from benchmarks.data import write_list
from biover import evaluate, save_evaluations, simulate
from biover.media.lists import read_samples
from biover.simulation.cctv import DAMAGES, simulate_probe
from tests.evaluation.test_evaluation import save_people
from tests.support.people import passport


def filmed(image, seed=0, damage=()):
    probe = simulate_probe(image, len(image), 36, np.random.default_rng(seed), damage)
    return biover.read_image(probe).astype(float)


@pytest.fixture
def photos(tmp_path):
    rows = [
        {"path": row["path"], "subject": row["subject"], "site": "a;b"} for row in save_people(tmp_path, 4)
    ]
    return write_list(tmp_path / "photos.csv", rows[2:])


def test_the_recipe_gives_the_size_and_stays_within_its_limits():
    probes = np.array([filmed(np.full((300, 200, 3), 128, np.uint8), seed) for seed in range(40)])
    assert probes.shape[1:] == (36 + 36, 24 + 36, 3)
    levels, grey = probes.mean(axis=(1, 2)), 128 / 255
    assert 255 * grey**1.35 * 0.7 * 0.92 - 2 < levels.min() < 85
    assert 135 < levels.max() < 255 * grey**0.75 * 1.05 * 1.08 + 2
    assert 0 < probes.std(axis=(1, 2)).mean() < 5


@pytest.mark.parametrize("damage", DAMAGES)
def test_each_damage_changes_the_probe_in_a_way_that_repeats(damage):
    plain, harmed = filmed(passport(0)), filmed(passport(0), damage=[damage])
    np.testing.assert_array_equal(harmed, filmed(passport(0), damage=[damage]))
    assert np.abs(harmed - plain).mean() > 0.3
    assert (np.ptp(harmed, axis=2).max() == 0) == (damage == "night")


def test_simulate_makes_a_list_that_evaluate_labels(photos, run, default, tmp_path):
    result = run(
        "simulate", photos, "--out", tmp_path / "cctv", "--size", "60px,30", "--damage", "h264", "--json"
    )
    rows = read_samples(json.loads(result.stdout)["trials"])
    assert [row.path.resolve() for row in rows[:3]] == [tmp_path / f"reference{n}.jpg" for n in (1, 2, 3)]
    assert [row.subject for row in rows[:3]] == ["7", "<b>x</b>", "=1+1"]
    assert rows[3].labels.items() >= {"site": "a;b", "role": "probe", "size": "60"}.items()
    for row in rows[3:]:
        size = default.observe(row.path).tracks[0].features.condition.size
        assert size == pytest.approx(row.number("size"), rel=0.25)
    evaluation = evaluate(default, tmp_path / "cctv/trials.csv")
    save_evaluations(tmp_path / "out", evaluation)
    assert (evaluation.as_dict()["simulated"], evaluation.as_dict()["damage"]) == (True, ["cctv+h264"])
    assert [breakdown.column for breakdown in evaluation.breakdowns] == ["size"]
    page = (tmp_path / "out/report.html").read_text()
    assert "on simulated probes</h1>" in page
    assert "then H.264. Faces are 60, 30 px high, from seed 0." in page


def test_a_profile_is_not_taken_for_the_passport(data, default, tmp_path, caplog):
    photos = [row for row in index("london", "test") if row["expression"] == "neutral"]
    first, second = sorted({row["subject"] for row in photos})[:2]
    wanted = [(first, "-90"), (first, "-40"), (first, "0"), (second, "90"), (second, "-90")]
    rows = [row for pair in wanted for row in photos if (row["subject"], row["yaw"]) == pair]
    listing = simulate(default, write_list(tmp_path / "photos.csv", rows), tmp_path / "out", sizes=[24])
    assert [row.labels["yaw"] for row in read_samples(listing)] == ["0", "90", "-90", "-40", "-90"]
    assert "1 of 2 references are unfit as passport photos" in caplog.text


def test_overlap_survives_simulation_and_new_ids(photos, default, tmp_path, caplog):
    rows = save_people(tmp_path, 4)
    site = biover.calibrate(default, write_list(tmp_path / "site.csv", rows), fmr=0.5)
    PIL.Image.fromarray(passport(1)).save(tmp_path / "new.png")
    pairs = [("new.png", "reference"), ("probe1.jpg", "probe"), ("new.png", "probe")]
    renamed = write_list(photos, [{"path": path, "subject": "new", "role": role} for path, role in pairs])
    listing = simulate(site, renamed, tmp_path / "out", sizes=[56])
    assert "that overlap flatters" in caplog.text
    reused, overlap = evaluate(site, listing).warnings
    assert ("1 of the probes are also references" in reused, "overlap flatters" in overlap) == (True, True)


def test_a_second_run_replaces_its_own_files_only(photos, default, tmp_path):
    out = tmp_path / "out"
    simulate(default, photos, out, sizes=[24, 30], tight=True)
    (out / "30px/mine.jpg").touch()
    listed = {row.path for row in read_samples(simulate(default, photos, out, sizes=[40], tight=True))[3:]}
    assert set(out.glob("*/*")) == listed | {out / "30px/mine.jpg"}
    assert not (out / "24px").exists()
    (out / "trials.csv").write_bytes(photos.read_bytes())
    with pytest.raises(biover.InputError, match="not a list that biover simulated"):
        simulate(default, photos, out)


def test_the_seed_alone_decides_the_probes(photos, default, tmp_path):
    def pictures(name, seed):
        listing = simulate(default, photos, tmp_path / name, sizes=[24], tight=True, seed=seed)
        return [row.path.read_bytes() for row in read_samples(listing)[3:]]

    first = pictures("a", 1)
    assert first == pictures("b", 1) != pictures("c", 2)
    assert len(biover.read_image(first[0])) == 48


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"damage": ["nigth"]}, "did you mean 'night'"),
        ({"sizes": [0]}, "from 8 to 512"),
        ({"sizes": [500]}, "line 3: the face is .* can't be shrunk to 500"),
    ],
)
def test_nothing_is_written_on_an_error(photos, default, tmp_path, options, message):
    before = set(tmp_path.iterdir())
    with pytest.raises(biover.InputError, match=message):
        simulate(default, photos, tmp_path / "out", **options)
    assert set(tmp_path.iterdir()) == before


def test_the_source_list_is_never_replaced(photos, default, tmp_path):
    with pytest.raises(biover.InputError, match="would replace"):
        simulate(default, photos.rename(tmp_path / "trials.csv"), tmp_path)
