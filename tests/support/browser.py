"""The page, in Chromium. Set BIOVER_SCREENSHOTS to a folder to keep a picture of each view."""

import base64
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture(name="browser", scope="module")
def browser_fixture(needs):
    needs(chromium := shutil.which("chromium"), "needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture(name="page")
def page_fixture(serve, browser):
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
