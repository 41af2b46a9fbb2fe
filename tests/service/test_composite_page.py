"""The composite view, in Chromium."""

import numpy as np
import PIL.Image
import pytest
from playwright.sync_api import expect

from tests.support.browser import browser_fixture, page_fixture, screenshot, tab_to  # noqa: F401
from tests.support.people import generator
from tests.support.serving import serve_fixture  # noqa: F401

g = generator()


@pytest.fixture
def tool(page):
    page.get_by_role("link", name="Composite").click()
    settle(page)
    return page


def settle(page):
    expect(page.locator("#composite-image")).to_have_attribute("aria-busy", "false")


def slide(page, **levels):
    for name, level in levels.items():
        page.locator(f"#controls-{name}").fill(str(level))
    settle(page)


def assert_saves(page, sketch):
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save").click()
    with PIL.Image.open(download.value.path()) as saved:
        assert np.array_equal(saved, g.render(sketch).image)
        assert "Synthetic" in saved.info["Description"]


def test_the_composite_morphs_and_undoes_by_keyboard(tool):
    def shown():
        settle(tool)
        return tool.locator("#composite-image").screenshot()

    def press(selector, key):
        tab_to(tool, selector)
        tool.keyboard.press(key)
        return shown()

    start = shown()
    expect(tool.get_by_role("slider")).to_have_count(len(g.controls))
    older = press("#controls-age", "End")
    smiling = press("#controls-smile", "End")
    assert len({start, older, smiling}) == 3
    assert press("#undo", "Enter") == older
    expect(tool.get_by_role("slider", name="Smile")).to_have_value("0")

    tool.get_by_role("slider", name="Jaw").hover()
    tool.mouse.down()
    with tool.expect_response("**/v1/composite"):
        tool.mouse.move(0, 0)
    assert shown() != older  # before the slider is let go
    tool.mouse.up()
    for _ in range(2):
        tool.keyboard.press("Control+z")
    assert shown() == start


def test_what_is_set_or_kept_stays_on_another_face_and_the_rest_follows_it(tool):
    jaw = tool.get_by_role("slider", name="Jaw")
    slide(tool, skin_tone=1, jaw=1)
    tool.get_by_role("button", name="Keep age").click()
    tool.get_by_role("button", name="Clear jaw").click()
    tool.get_by_role("button", name="Another face").click()
    assert_saves(tool, g.adjust(g.face(1), {"skin_tone": 1, "age": 27}))
    assert float(jaw.input_value()) == pytest.approx(g.levels(g.face(1))["jaw"], abs=0.03)
    tool.get_by_role("button", name="Reset").click()
    assert_saves(tool, g.face(1))


def test_the_papers_sliders_give_the_faces_of_its_prototypes(tool):
    tool.get_by_text("Start from another face").click()
    tool.get_by_label("Face number").fill("7")
    tool.keyboard.press("Enter")
    tool.locator("#prototypes-age").fill("1")
    tool.get_by_label("Face number").fill("-1")  # which is refused, and changes nothing
    tool.keyboard.press("Enter")
    assert_saves(tool, g.evolve(g.face(7), {"age": 1}))


def test_a_reload_keeps_the_face_and_its_history_and_signing_out_forgets_them(tool):
    described = {"gender": 1, "age": 60, "hair_colour": -1, "beard": 0.8, "moustache": 1}
    tool.get_by_role("button", name="Another face").click()
    slide(tool, **described)
    screenshot(tool, "composite")
    slide(tool, jaw=1)
    tool.reload()
    assert_saves(tool, g.adjust(g.face(1), described | {"jaw": 1}))
    expect(tool.get_by_role("slider", name="Age")).to_have_value("60")
    tool.get_by_role("button", name="Undo").click()
    assert_saves(tool, g.adjust(g.face(1), described))
    tool.get_by_role("button", name="Sign out").click()
    tool.get_by_label("Token").fill(tool.client.token)
    tool.keyboard.press("Enter")
    assert_saves(tool, g.face(0))


@pytest.mark.parametrize(
    "fail",
    [lambda route: route.abort(), lambda route: route.fulfill(content_type="image/png", body="cut short")],
    ids=["no answer", "a broken picture"],
)
def test_after_a_failure_the_face_on_screen_is_the_one_saved(tool, fail):
    slide(tool, age=60)
    tool.route("**/v1/composite", fail, times=1)
    slide(tool, beard=1)
    expect(tool.locator("#composite-status")).not_to_be_empty()
    assert_saves(tool, g.adjust(g.face(0), {"age": 60}))
    tool.get_by_role("button", name="Draw my last change again").click()
    assert_saves(tool, g.adjust(g.face(0), {"age": 60, "beard": 1}))
    expect(tool.locator("#composite-status")).to_be_empty()


def test_the_face_stays_in_view_and_hides_no_slider_on_a_small_screen(tool):
    tool.get_by_text("Start from another face").click()
    sliders = tool.get_by_role("slider").all()
    for width, height in ((375, 667), (320, 568), (667, 375), (820, 1100)):
        tool.set_viewport_size({"width": width, "height": height})
        for slider in (sliders[-1], sliders[8], sliders[0]):
            slider.focus()
            expect(tool.locator("#composite-image")).to_be_in_viewport(ratio=0.99)
            assert slider.evaluate(
                """(input) => {
                    const box = input.getBoundingClientRect();
                    return input === document.elementFromPoint(box.x + 5, box.y + box.height / 2);
                }"""
            )
        assert tool.evaluate("document.documentElement.scrollWidth") <= width
