import base64
import csv
import json
import math
import re
from dataclasses import replace
from xml.etree import ElementTree

import PIL.Image
import pytest

import biover
from benchmarks.data import write_list
from biover import calibrate, evaluate, save_evaluations
from biover.evaluation import metrics
from biover.evaluation.wording import figure_lines
from tests.support import reports
from tests.support.browser import browser_fixture  # noqa: F401
from tests.support.clips import write_clip
from tests.support.people import passport, snapshot

IDS = ["007", "7", "<b>x</b>", "=1+1", "a,b", "$x^$"]


def save_people(folder, count):
    """A passport and a snapshot of each person, and their rows."""
    rows = []
    for person, subject in enumerate(IDS[:count]):
        for role, picture in ("reference", passport), ("probe", snapshot):
            PIL.Image.fromarray(picture(person)).save(folder / f"{role}{person}.jpg", quality=92)
            rows.append({"path": f"{role}{person}.jpg", "subject": subject, "role": role})
    return rows


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """`clean.csv` has six people. `trials.csv` adds labels, and files that give no face."""
    folder = tmp_path_factory.mktemp("trials")
    rows = save_people(folder, 6)
    write_list(folder / "clean.csv", rows)
    (folder / "torn.jpg").write_bytes((folder / "probe0.jpg").read_bytes()[:300])
    PIL.Image.new("RGB", (64, 64), "grey").save(folder / "wall.png")
    for number, row in enumerate(rows):
        row["team"] = "<i>red</i>" if number < 4 else "$blue^$"
        row |= {"camera": "Door" if number < 6 else "大\b门", "yaw": -15} if row["role"] == "probe" else {}
    rows += [
        {"path": "wall.png", "subject": "nobody", "role": "Reference", "team": "$blue^$"},
        *({**rows[1], "path": path, "camera": "door"} for path in ("torn.jpg", "wall.png", "missing.jpg")),
    ]
    write_list(folder / "trials.csv", rows)
    return folder


@pytest.fixture(scope="module")
def out(folder, run):
    result = run("evaluate", folder / "trials.csv", "--out", folder / "out", "--json")
    assert result.returncode == 0, result.stderr
    assert "3 of 9 probes gave no face" in result.stderr
    assert json.loads(result.stdout)["systems"] == [json.loads((folder / "out/metrics.json").read_text())]
    return folder / "out"


@pytest.fixture(scope="module")
def scores(out):
    with (out / "scores.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_row_says_what_verify_says(scores, folder, default):
    template = default.enrol(folder / "reference0.jpg")
    rows = [row for row in scores if row["bio_ref_subject_id"] == "007"][:3]
    assert [row["probe_key"] for row in rows] == ["probe0.jpg", "probe1.jpg", "probe2.jpg"]
    for row in rows:
        verdict = default.verify(template, folder / row["probe_key"])
        figures = [float(row[name]) for name in ("score", "fmr", "log10_lr")]
        assert figures == pytest.approx([verdict.score, verdict.fmr, verdict.log10_lr], rel=1e-6)
        assert row["outcome"] == verdict.outcome
    assert [row["outcome"] for row in rows] == ["match", "no_match", "no_match"]


def test_every_pair_has_a_row_and_a_failure_has_a_reason(scores):
    assert len(scores) == 7 * 9
    failed = [row for row in scores if row["score"] == "nan"]
    assert len(failed) == 7 * 9 - 6 * 6
    assert all(row["outcome"] == "inconclusive" and row["reason"] for row in failed)
    assert (scores[0]["camera"], scores[0]["yaw"], scores[0]["bio_ref_team"]) == ("Door", "-15", "<i>red</i>")


def test_ids_stay_text(scores, out):
    assert [row["bio_ref_subject_id"] for row in scores[:5]] == ["007", "7", "<b>x</b>", "'=1+1", "a,b"]
    page = (out / "report.html").read_text()
    assert "&lt;i&gt;red&lt;/i&gt;" in page
    assert "<i>" not in page
    assert all(source.startswith("data:") for source in re.findall(r'(?:src|href)="([^"#][^"]*)', page))


def test_the_plots_hold_any_label_as_text(out):
    sources = re.findall(r'base64,([^"]*)', (out / "report.html").read_text())
    texts = {text for source in sources for text in ElementTree.XML(base64.b64decode(source)).itertext()}
    assert {"<i>red</i>", "$blue^$", "大门"} <= texts


def test_the_printed_figures_say_what_a_small_list_can_not_measure(folder, default):
    lines = figure_lines(evaluate(default, folder / "clean.csv").overall)
    assert lines[0].strip() == "95% interval"
    assert ["too few comparisons" in line for line in lines] == ["FRR at" in line for line in lines]


def test_metrics_count_the_failures_but_no_unread_file_and_follow_from_the_scores(scores, out):
    found = json.loads((out / "metrics.json").read_text())
    scores = [row for row in scores if row["probe_key"] not in ("torn.jpg", "missing.jpg")]
    sides = [
        [
            float(row["score"])
            for row in scores
            if (row["probe_subject_id"] == row["bio_ref_subject_id"]) == mated
        ]
        for mated in (False, True)
    ]
    assert (found["non_mated"], found["mated"]) == (42, 7) == tuple(map(len, sides))
    expected = {"fte": 1 / 7, "fta": 1 / 7, "frr": 1 / 7, "fnmr": 0, "eer": metrics.eer(*sides)}
    scored = [[score for score in side if not math.isnan(score)] for side in sides]  # as bob.measure has them
    expected |= {"eer_scored": metrics.eer(*scored), "fnmr_at_fmr_0.01": 0, "frr_at_far_0.01": 1 / 7}
    assert (found["unread"], found["decided_pairs"]) == (2, 30)
    assert {name: found[name]["value"] for name in expected} == pytest.approx(expected)
    assert found["far"]["value"] * 42 == pytest.approx(sum(row["outcome"] == "match" for row in scores) - 6)
    assert all(
        found[name]["low"] <= found[name]["value"] < found[name]["high"] for name in (*expected, "cllr")
    )
    assert not found["simulated"]


def test_a_group_of_people_meets_its_own_strangers_and_a_camera_meets_everyone(out):
    columns = json.loads((out / "metrics.json").read_text())["conditions"]
    sizes = {
        column: {name: (group["references"], group["probes"]) for name, group in split["groups"].items()}
        for column, split in columns.items()
    }
    assert sizes == {
        "team": {"$blue^$": (5, 4), "<i>red</i>": (2, 3)},
        "camera": {"Door": (7, 4), "大\b门": (7, 3)},
    }
    assert (columns["team"]["impostors"], columns["camera"]["impostors"]) == ("same group", "everyone")


def test_each_image_is_read_once_and_rows_join(folder, default, monkeypatch):
    rows = [
        *({"path": path, "subject": "a", "role": "reference"} for path in ("reference0.jpg", "probe0.jpg")),
        *({"path": "probe1.jpg", "subject": "A", "role": "probe"} for _ in range(2)),
        *(
            {"path": f"{n}1.jpg", "subject": "A", "role": "probe", "capture_id": 1}
            for n in ("probe", "reference")
        ),
    ]
    observe, seen = biover.System.observe, []
    monkeypatch.setattr(biover.System, "observe", lambda *a, **k: seen.append(a[1:]) or observe(*a, **k))
    result = evaluate(default, write_list(folder / "joined.csv", rows))
    assert sorted(map(len, seen)) == [1, 2]
    template = default.enrol(folder / "reference0.jpg", folder / "probe0.jpg")
    single, fused = (default.verify(template, *files).score for files in sorted(seen, key=len))
    assert result.comparisons.score.tolist() == [pytest.approx([single, single, fused])]
    assert result.warnings == ["ids are text, so 'A' and 'a' count as two people; are they one?"]
    assert result.as_dict()["eer"] == {"value": None, "low": None, "high": None}
    save_evaluations(folder / "unmated", result)
    assert "n/a" in (folder / "unmated/report.html").read_text()


def test_systems_stand_side_by_side_even_when_one_is_uncalibrated(folder, default, tmp_path):
    raw = biover.load(default.to_bytes())
    raw.pipeline.decider.call("restore", {})
    results = [evaluate(system, folder / "clean.csv") for system in (default, raw)]
    save_evaluations(tmp_path, *results)
    first, second = (
        json.loads((tmp_path / name / "metrics.json").read_text()) for name in ("default", "default-2")
    )
    assert first["eer"] == second["eer"]
    assert second["finding"]["status"] == "undecided"
    (difference,) = json.loads((tmp_path / "comparison.json").read_text())["differences"]
    assert (difference["eer"]["value"], difference["far"]["value"], difference["better"]) == (0, None, None)
    assert (first["frr"]["value"], second["frr"]["value"], second["cllr"]["value"]) == (0, 1, None)
    assert (
        "Warning for default-2:</b> this system is not calibrated" in (tmp_path / "report.html").read_text()
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("probe0.jpg,1,prob", "line 2: the role is 'prob'; did you mean 'probe'"),
        ("probe0.jpg,1,probe", "has no reference"),
        ("probe0.jpg,1,reference\ngone.jpg,1,probe", "no probe could be read; .*line 3: .*gone.jpg"),
        ("gone.jpg,1,reference\nprobe0.jpg,1,probe", "no reference could be enrolled; .*line 2: .*gone.jpg"),
    ],
)
def test_a_list_that_can_not_be_run_says_why(folder, default, rows, message):
    (folder / "faulty.csv").write_text(f"path,subject,role\n{rows}\n")
    with pytest.raises(biover.InputError, match=message):
        evaluate(default, folder / "faulty.csv")


def test_the_gate_passes_only_what_was_read_and_shown(folder, cli, tmp_path):
    def status(rows, *options):
        listing = write_list(folder / "gated.csv", rows)
        return cli("evaluate", listing, "--out", tmp_path, *options).returncode

    rows = save_people(folder, 6)
    missing = [{"path": f"gone{n}.jpg", "subject": f"x{n}", "role": "probe"} for n in range(600)]
    assert status(rows + missing, "--gate") == 3
    assert json.loads((tmp_path / "metrics.json").read_text())["finding"]["overall"]["people_needed"] == 56
    assert status(rows, "--gate", "--fmr", "50%") == 0
    assert status(rows + missing[:1], "--gate", "--fmr", "50%") == 3
    one_face = [row | {"path": f"{row['role']}0.jpg"} for row in rows]
    assert (status(one_face, "--gate"), status(one_face)) == (1, 0)


def test_a_second_run_replaces_the_first_and_nothing_else(folder, default, tmp_path, monkeypatch):
    def files():
        return {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*")}

    monkeypatch.setattr("biover.evaluation.report.report", lambda *_: "")  # drawing is slow
    result = evaluate(default, folder / "clean.csv")
    save_evaluations(tmp_path / "older", result)
    (tmp_path / "notes.txt").touch()
    kept = files() | {"report.html"}
    save_evaluations(tmp_path, result)
    save_evaluations(tmp_path, result, result)
    both = {
        f"{name}{file}" for name in ("default", "default-2") for file in ("", "/metrics.json", "/scores.csv")
    }
    assert files() == kept | both | {"comparison.json"}
    save_evaluations(tmp_path, result)
    assert files() == kept | {"metrics.json", "scores.csv"}


def test_two_systems_fit_a_phone_and_a_few_sheets_and_text_stays_text(folder, default, browser, tmp_path):
    column, long = reports.HOSTILE.replace(" ", ""), "W" * 120
    rows = [row | {"subject": reports.HOSTILE + row["subject"]} for row in save_people(folder, 6)]
    for number, row in enumerate(rows):
        row |= {column: reports.HOSTILE if number < 6 else long, "camera": number % 3, "size": number % 4}
    rows.append(rows[1] | {"path": f"{long}{reports.HOSTILE}.jpg"})
    result = evaluate(default, write_list(folder / f"{reports.HOSTILE}.csv", rows))
    save_evaluations(tmp_path, result, replace(result, system=replace(default, name=long)))
    with reports.opened(browser, tmp_path / "report.html") as page:
        assert reports.cut_off(page) == []
        assert page.locator("tr.band th", has_text=reports.HOSTILE).count() == 1
        assert page.title() == f"Evaluation of {reports.HOSTILE}.csv"
        headings = page.locator("h2").all_inner_texts()
        links = page.locator("nav a").evaluate_all("(links) => links.map((link) => link.hash)")
        assert [page.inner_text(link) for link in links] == headings
        cells = page.locator("td b").all_inner_texts()
        sheets = reports.printed(page)
    assert len(sheets) <= 10
    assert "Contents" in "".join(sheets[:2])
    assert all(fact in "".join(sheets) for fact in ("check the path", "by_condition", *cells))


def test_a_target_below_the_calibration_is_refused_before_any_image_is_read(folder, default):
    (folder / "absent.csv").write_text("path,subject,role\ngone.jpg,1,reference\ngone.jpg,1,probe\n")
    with pytest.raises(biover.InputError, match="supports an FMR down to"):
        evaluate(default, folder / "absent.csv", fmr=1e-9)


def test_calibrate_refuses_too_small_a_list_and_says_how_much_more(folder, default):
    with pytest.raises(
        biover.InputError, match=r"about 56 people .* has 6; add 50 more, or choose an FMR of 0.1 or"
    ):
        calibrate(default, folder / "clean.csv")


def test_a_new_calibration_keeps_templates_and_remembers_its_people(folder, default, run, tmp_path):
    result = run("calibrate", folder / "clean.csv", "--fmr", "10,0%", "--out", tmp_path / "site.biover")
    assert result.returncode == 0, result.stderr
    site, template = biover.load(tmp_path / "site.biover"), default.enrol(passport(0))
    before, after = (system.verify(template, folder / "probe0.jpg") for system in (default, site))
    assert (after.outcome, after.system, after.score) == ("match", "site", before.score)
    assert after.fmr == pytest.approx(0.1)
    assert re.match(r"6 of the list's people.* overlap", evaluate(site, folder / "clean.csv").warnings[0])


@pytest.mark.parametrize("command", [["calibrate"], ["train", "default"]])
def test_an_out_that_can_not_be_written_is_refused_before_the_list_is_read(command, folder, run):
    result = run(*command, "absent.csv", "--out", folder / "wall.png/site.biover")
    assert (result.returncode, "wall.png is a file" in result.stderr) == (2, True)


def test_calibrate_leaves_its_input_as_it_was(folder, default):
    before = default.to_bytes()
    assert calibrate(default, folder / "clean.csv", fmr=0.2).to_bytes() != before == default.to_bytes()


def test_an_earlier_calibration_does_not_limit_a_new_one(folder, default):
    rough = calibrate(default, write_list(folder / "few.csv", save_people(folder, 4)), fmr=0.3)
    assert calibrate(rough, folder / "clean.csv", fmr=0.1).target_fmr == 0.1


def test_a_probe_may_be_a_clip(folder, default):
    write_clip(folder / "door.mp4", [passport(0)[::3, ::3].copy()] * 8)
    (folder / "clip.csv").write_text("path,subject,role\nreference0.jpg,1,reference\ndoor.mp4,1,probe\n")
    verdict = default.verify(default.enrol(folder / "reference0.jpg"), folder / "door.mp4")
    assert verdict.condition.frames > 1
    assert evaluate(default, folder / "clip.csv").comparisons.score[0, 0] == pytest.approx(verdict.score)
