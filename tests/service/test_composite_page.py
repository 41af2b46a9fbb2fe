"""The composite view, in Chromium."""

import numpy as np
import PIL.Image
from playwright.sync_api import expect

from tests.support.browser import browser_fixture, page_fixture, screenshot, tab_to  # noqa: F401
from tests.support.people import generator
from tests.support.serving import serve_fixture  # noqa: F401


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
