import hashlib
import html
import io
import re
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biover
from biover.rendering.case.strength import Strength
from tests.support import reports
from tests.support.browser import browser_fixture  # noqa: F401
from tests.support.clips import write_clip
from tests.support.people import passport, snapshot, write_trials
from tests.support.scenes import scene

pytestmark = pytest.mark.usefixtures("desk")


def words(page):
    body = page.partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"</?(b|code|sub)>", "", body).replace(">", "> ")).split())


def report_on(system, *probes, photo="passport.jpg", **options):
    case = system.compare(photo, *probes, **options)
    return words(biover.case_report(case, photo, *probes, **options))


def corrections(text):
    return [
        item.strip()
        for item in re.findall("<li>(.*?)</li>", text.partition("Corrections")[2].partition("<h2>")[0])
    ]


def digest(name):
    return hashlib.sha256(Path(name).read_bytes()).hexdigest()


def two_people(steps=12):
    return [scene((640, 360), [(1, 150, 180, 90), (0, 420 + 3 * step, 170, 96)]) for step in range(steps)]


def test_compare_files_each_input_and_the_system(cli, default):
    done = cli("compare", "passport.jpg", "door.jpg", "--report", "case.html")
    assert (done.returncode, done.stdout.splitlines()[-1].split()) == (0, ["wrote", "case.html"])
    assert Path("case.html").stat().st_mode & 0o777 == 0o600
    text = words(Path("case.html").read_text())
    for name in "passport.jpg", "door.jpg":
        assert re.search(rf"{name} .{{1,80}} SHA-256 {digest(name)}", text)
    for fact in "support for the same person", default.fingerprint, default.calibration, "FairFace", "ENFSI":
        assert fact in text
    assert re.search(r"biover \d+\.\d+\.\d+ on 20\d\d-\d\d-\d\d", text)
    assert corrections(text) == []


def test_verify_reports_on_the_enrolled_template_and_keeps_its_status(cli):
    cli("enrol", "007", "passport.jpg")
    assert cli("verify", "007", "stranger.jpg", "--report", "case.html").returncode == 1
    text = words(Path("case.html").read_text())
    assert "enrolled as 007" in text
    assert "support for different people" in text
    assert "Reference, as enrolled" in text


def test_a_file_from_a_pipe_is_hashed_as_it_was_judged(run):
    data = Path("door.jpg").read_bytes()
    done = run(
        "compare",
        "passport.jpg",
        "/dev/stdin",
        "--report",
        "a.html",
        input=data.decode("latin-1"),
        encoding="latin-1",
    )
    assert done.returncode == 0, done.stderr
    assert digest("door.jpg") in Path("a.html").read_text()


def test_a_report_replaces_only_a_report(cli):
    Path("notes.html").write_text("mine")
    for name, complaint in {
        "notes.html": "not a case report",
        "door.jpg": "overwrite",
        "a.pdf": ".html",
    }.items():
        done = cli("compare", "passport.jpg", "door.jpg", "--report", name)
        assert (done.returncode, complaint in done.stderr) == (2, True)
    assert Path("notes.html").read_text() == "mine"
    for probe, status in ("door.jpg", 0), ("wall.jpg", 3):
        assert cli("compare", "passport.jpg", probe, "--report", "a.html").returncode == status
    assert "door.jpg" not in Path("a.html").read_text()


@pytest.mark.parametrize(
    ("photo", "probe", "options"),
    [
        ("wall.jpg", "door.jpg", {}),
        ("passport.jpg", "wall.jpg", {}),
        ("passport.jpg", "two.png", {"claimant": "only"}),
    ],
)
def test_a_refusal_states_no_ratio(default, photo, probe, options):
    PIL.Image.fromarray(two_people(1)[0]).save("two.png")
    text = report_on(default, probe, photo=photo, **options)
    assert "No finding" in text
    assert "support for" not in text
    assert "The whole frame" in text


def test_frames_are_timed_in_their_own_files(default):
    write_clip("empty.mp4", [scene((640, 360), [])] * 7)
    write_clip("walk.mp4", two_people(), fps=10)
    probes, options = ("empty.mp4", "walk.mp4"), {"start": 0.2}
    case = default.compare("passport.jpg", *probes, **options)
    text = words(biover.case_report(case, "passport.jpg", *probes, **options))
    shown = re.findall(r"Probe 2\. Frame (\d+) at 0:00:([\d.]+)", text)
    assert [(int(index), float(time)) for index, time in shown] == [
        (n - 7, (n - 7) / 10) for n in case.verdict.frames
    ]
    assert "divided by 2" in text
    assert "Only part of the probe" in text
    with pytest.raises(biover.InputError, match="not the probes"):
        biover.case_report(case, "passport.jpg", "door.jpg")


def test_a_live_claim_says_that_nothing_was_kept(default):
    text = report_on(default, iter([snapshot(0)] * 8))
    assert "No recording was kept" in text
    assert "The frames used" in text


def test_every_correction_is_listed_with_its_cause(default):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.fromarray(np.rot90(snapshot(0))).save("tagged.jpg", exif=exif, quality=95)
    PIL.Image.fromarray(np.rot90(passport(0), 2)).save("inverted.png")
    PIL.Image.fromarray(cv2.resize(scene((768, 576), [(0, 380, 280, 200)]), (704, 288))).save("2cif.png")
    combed = scene((320, 240), [(0, 160, 120, 110)])
    combed[1::2] = np.roll(combed, 3, axis=1)[1::2]
    PIL.Image.fromarray(combed).save("combed.png")
    assert corrections(report_on(default, "tagged.jpg", "inverted.png", "2cif.png", "combed.png")) == [
        "tagged.jpg: turned 90 degrees clockwise, as the file itself calls for.",
        "inverted.png: turned 180 degrees clockwise, as was inferred from the face's shape.",
        "2cif.png: made 1.83 times higher, as was inferred from the face's shape.",
        "combed.png: its two fields blended in frame 0, since it shows the comb of interlacing.",
    ]
    narrow = [cv2.resize(np.rot90(frame), (180, 640)) for frame in two_people(4)]
    write_clip("side.mp4", narrow, aspect=2, interlaced=True)
    assert corrections(report_on(default, "side.mp4", rotate=90)) == [
        "side.mp4: deinterlaced, made 2 times wider, as the file itself calls for.",
        "side.mp4: turned 90 degrees clockwise, as the operator asked.",
    ]


@pytest.mark.parametrize("tag", range(2, 9))
def test_the_words_for_a_tag_say_what_reading_did(default, tag):
    exif, file, stored = PIL.Image.Exif(), io.BytesIO(), np.arange(48, dtype=np.uint8).reshape(6, 8)
    exif[0x0112] = tag
    PIL.Image.fromarray(stored).save(file, "PNG", exif=exif)
    (stated,) = corrections(report_on(default, file.getvalue()))
    turned = (
        np.rot90(stored, -int(found[1]) // 90) if (found := re.search(r"turned (\d+)", stated)) else stored
    )
    assert (turned[:, ::-1] if "mirrored" in stated else turned).tolist() == biover.read_image(file)[
        ..., 0
    ].tolist()


@pytest.mark.parametrize(
    ("ratio", "times", "phrase"),
    [
        (1, 1, "no support"), (0.6, 1.6, "no support"),
        (2, 2, "weak support"), (99.9, 99, "moderate support"),
        (100, 100, "moderately strong support"), (1 / 1000, 1000, "strong support"),
        (32_456, 32_000, "very strong support"), (1e6, 1e6, "extremely strong support"),
    ],
)  # fmt: skip
def test_the_verbal_scale(ratio, times, phrase):
    strength = Strength(np.log10(ratio), 1, "")
    assert (strength.times, strength.words) == (times, phrase)


@given(st.floats(-8, 8))
def test_rounding_never_overstates(log10_lr):
    assert 0.9 < Strength(log10_lr, 1, "").times / 10 ** abs(log10_lr) < 1.0001


def test_a_ratio_is_flagged_only_at_a_bound(default):
    case = default.compare("passport.jpg", "passport.jpg")
    text = words(biover.case_report(case, "passport.jpg", "passport.jpg"))
    assert "The ratio is capped. It is the highest" in text
    assert "the same file" in text
    for log10_lr, capped in (1.0, False), (-0.3, False), (2.0, True), (-9.0, True):
        other = replace(case, verdict=replace(case.verdict, log10_lr=log10_lr, fmr=0.01))
        assert ("capped" in words(biover.case_report(other, "passport.jpg", "passport.jpg"))) == capped


def test_limits_follow_the_case(default):
    grey = cv2.cvtColor(scene((200, 200), [(0, 100, 100, 36)]), cv2.COLOR_RGB2GRAY)
    poor, good = report_on(default, grey, fmr=0.01), report_on(default, "door.jpg")
    for limit in "The face is only", "no colour", "loosened":
        assert (limit in poor, limit in good) == (True, False)


def test_a_sites_calibration_is_counted_and_its_files_are_flagged(default):
    write_trials(range(2, 6))
    site = biover.load(biover.calibrate(default, "trials.csv", fmr=0.5).to_bytes())
    text = report_on(site, "probe2.jpg", photo="reference2.jpg")
    assert "Its owner then added 4 people in 8 files." in text
    assert "calibrated on probe2.jpg, which flatters" in text


def test_the_page_fits_marks_the_holder_and_keeps_text_as_text(cli, browser):
    name = f"{reports.HOSTILE}{'W' * 150}\u202e.mp4"
    write_clip(name, two_people())
    cli("enrol", reports.HOSTILE, "passport.jpg")
    assert cli("verify", reports.HOSTILE, name, "--report", "case.html").returncode == 0
    with reports.opened(browser, Path("case.html")) as page:
        assert reports.cut_off(page) == []
        assert f"enrolled as {reports.HOSTILE}" in page.inner_text("main")
        assert "WWW\\u202e.mp4" in page.inner_text("main")
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        box = page.locator("rect.marked").evaluate(
            "(rect) => { const box = rect.getBBox(); return [box.x, box.width]; }"
        )
        assert 330 < box[0] < 420 < sum(box)
        sheets = reports.printed(page)
    assert len(sheets) <= 4
    assert digest(name) in sheets[0]
    assert all(f"Page {number} of {len(sheets)}" in sheet for number, sheet in enumerate(sheets, 1))
    assert "Signature" in sheets[-1]
