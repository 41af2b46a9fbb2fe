"""The page, in Chromium. Set BIOVER_SCREENSHOTS to a folder to keep a picture of each view."""

import numpy as np
from playwright.sync_api import expect

from tests.support.browser import browser_fixture, choose, drop, page_fixture, screenshot, tab_to  # noqa: F401
from tests.support.clips import write_clip
from tests.support.people import face, generator
from tests.support.serving import photo, probe, serve_fixture  # noqa: F401


def test_an_operator_drops_in_a_passport_and_a_clip(page, default, tmp_path):
    portrait = default.portrait(photo())
    drop(page, "#passport", "passport.jpg", photo())
    expect(page.locator("#checks tr")).to_have_count(len(portrait.checks))
    expect(page.locator("#views img")).to_have_count(len(default.views(portrait)))

    turning = [
        generator().evolve(face(0), {"smile": 0.6, "pose": pose}) for pose in np.linspace(-0.8, 0.8, 5)
    ]
    walk = [generator().render(sketch, 112).image for sketch in turning]
    clip = write_clip(tmp_path / "door.mp4", walk, fps=3)
    verdict = default.verify(default.enrol(portrait), clip)
    drop(page, "#probe", "door.mp4", clip.read_bytes())
    expect(page.locator("#outcome")).to_have_text("Match")
    expect(page.locator("#figures")).to_contain_text(f"{verdict.score:.3f}")
    expect(page.locator("#frames figcaption")).to_have_text([f"frame {n}" for n in verdict.frames])
    screenshot(page, "verify")

    page.get_by_text("Options").click()
    page.get_by_label("Clip from second").fill("1.2")
    page.keyboard.press("Tab")
    expect(page.locator("#frames figcaption")).to_have_text(["frame 4"])

    page.get_by_label("Let in 1 stranger in").fill("0")
    page.keyboard.press("Tab")
    expect(page.locator("#probe-status")).to_contain_text("Let in 1 stranger in: ")
    page.get_by_label("Let in 1 stranger in").fill("")

    drop(page, "#passport", "notes.txt", b"not a picture")
    expect(page.locator("#passport-status")).to_contain_text("The photo is not")
    expect(page.locator("#result")).to_be_hidden()  # the last person's match does not linger
    expect(page.locator("#portrait")).to_be_hidden()


def test_the_keyboard_enrols_and_verifies_and_markup_stays_text(page):
    choose(page, "#passport", "<i>p</i>.jpg", photo())
    tab_to(page, "#id")
    page.keyboard.type("<b>x</b>")
    tab_to(page, "#enrol")
    page.keyboard.press("Enter")
    expect(page.locator("#subject-status")).to_have_text("Enrolled <i>p</i>.jpg as <b>x</b>.")
    assert "<b>x</b>" in page.client.gallery

    tab_to(page, "#id")
    page.keyboard.press("Enter")
    choose(page, "#probe", "door.jpg", probe(1))
    expect(page.locator("#outcome")).to_have_text("No match")
    expect(page.locator("#compared")).to_have_text("door.jpg against <b>x</b>")
    expect(page.locator("b, i")).to_have_count(0)

    page.get_by_label("Id in the gallery").fill("nobody")
    page.keyboard.press("Enter")
    expect(page.locator("#subject-status")).to_contain_text("Nobody is enrolled as 'nobody'")
