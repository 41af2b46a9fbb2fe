"""The page, in Chromium. Set BIOVER_SCREENSHOTS to a folder to keep a picture of each view."""

import base64
import os
import shutil
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.clips import write_clip
from tests.support.people import face, generator
from tests.support.serving import photo, probe, serve_fixture  # noqa: F401

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(needs):
    needs(chromium := shutil.which("chromium"), "needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(serve, browser):
    """The page, signed in by keyboard. It must raise no error, and ask no other server for anything."""
    client, faults = serve(), []
    with browser.new_context(viewport={"width": 1180, "height": 720}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        page.on("filechooser", lambda _: None)  # or a chooser may open before Playwright listens for one
        page.goto(str(client.base_url))
        for token, expected in [("wrong", "That token is wrong"), (client.token, "System default")]:
            expect(page.get_by_label("Token")).to_be_focused()
            page.keyboard.insert_text(token)
            page.keyboard.press("Enter")
            expect(page.get_by_text(expected)).to_be_visible()
        page.client = client
        yield page
    assert faults == []


def tab_to(page, selector):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"the keyboard does not reach {selector}")


def choose(page, selector, name, data):
    tab_to(page, selector)
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Space")
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def drop(page, selector, name, data):
    transfer = page.evaluate_handle(
        """([name, data]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name));
            return transfer;
        }""",
        [name, base64.b64encode(data).decode()],
    )
    page.dispatch_event(f"label:has({selector})", "drop", {"dataTransfer": transfer})


def screenshot(page, name):
    if folder := os.environ.get("BIOVER_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"page-{name}.jpg"), full_page=True, quality=85)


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


def test_the_composite_morphs_undoes_and_saves_by_keyboard(page):
    def shown():
        expect(page.locator("#composite-image")).to_have_attribute("aria-busy", "false")
        return page.locator("#composite-image").screenshot()

    def press(selector, key):
        tab_to(page, selector)
        page.keyboard.press(key)
        return shown()

    start = press("a[href='#composite']", "Enter")
    expect(page.get_by_role("slider")).to_have_count(len(generator().properties))
    older = press("#slider-age", "End")
    smiling = press("#slider-smile", "End")
    assert len({start, older, smiling}) == 3
    screenshot(page, "composite")
    assert press("#undo", "Enter") == older
    expect(page.get_by_label("Smile")).to_have_value("0")

    with page.expect_download() as download:
        press("#save", "Enter")
    expected = generator().render(generator().evolve(generator().face(0), {"age": 1})).image
    assert np.array_equal(PIL.Image.open(download.value.path()), expected)

    page.get_by_label("Jaw").hover()
    page.mouse.down()
    with page.expect_response("**/v1/composite"):
        page.mouse.move(0, 0)
    assert shown() != older  # before the slider is let go
    page.mouse.up()
    for _ in range(2):
        page.keyboard.press("Control+z")
    assert shown() == start
