"""The page, in Chromium. Set BIOVER_SCREENSHOTS to a folder to keep a picture of each view."""

import base64
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)

DESKTOP, PHONE = {"width": 1180, "height": 720}, {"width": 360, "height": 740}


@pytest.fixture(name="browser", scope="module")
def browser_fixture(needs):
    needs(chromium := shutil.which("chromium"), "needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@contextmanager
def signed_in(browser, client, token=None, **options):
    """The page, signed in by keyboard. It must raise no error, and ask no other server for anything."""
    faults = []
    with browser.new_context(**{"viewport": DESKTOP} | options) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        page.on("filechooser", lambda _: None)  # or a chooser may open before Playwright listens for one
        page.goto(str(client.base_url))
        sign_in(page, token or client.token)
        expect(page.get_by_text("Signed in as")).to_be_visible()
        page.client = client
        yield page
    assert faults == []


@pytest.fixture(name="page")
def page_fixture(serve, browser):
    with signed_in(browser, serve()) as page:
        yield page


def sign_in(page, token):
    expect(page.get_by_label("Token")).to_be_focused()
    page.keyboard.insert_text(token)
    page.keyboard.press("Enter")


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
    page.dispatch_event(selector, "drop", {"dataTransfer": transfer})


def press(page, selector):
    """Reach a button by keyboard, and press it."""
    tab_to(page, selector)
    page.keyboard.press("Enter")


def fits(page):
    """Whether nothing needs scrolling sideways."""
    wide = "(box) => box.scrollWidth > box.clientWidth"
    return not page.evaluate(f"[...document.querySelectorAll('html, dialog[open]')].some({wide})")


def screenshot(page, name):
    if folder := os.environ.get("BIOVER_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"page-{name}.jpg"), full_page=True, quality=85)
