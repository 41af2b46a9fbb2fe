"""The verify view, in Chromium: a verdict belongs to one claim and one capture."""

import hashlib
import re
from datetime import timedelta

import numpy as np
import pypdfium2
import pytest
from playwright.sync_api import expect

from biover.gallery import entries
from tests.support.browser import (  # noqa: F401
    PHONE,
    browser_fixture,
    choose,
    drop,
    page_fixture,
    press,
    screenshot,
    sign_in,
    signed_in,
    tab_to,
)
from tests.support.clips import write_clip
from tests.support.people import passport, snapshot
from tests.support.scenes import scene
from tests.support.serving import jpeg, photo, probe, serve_fixture  # noqa: F401

PAIR = jpeg(scene((800, 450), [(0, 250, 230, 170), (1, 560, 240, 150)]))
FACES = "main img[src]"


@pytest.fixture
def desk(page):
    """The page of a gallery that holds ada and bob."""
    for person, id in enumerate(["ada", "bob"]):
        page.client.gallery.enrol(id, photo(person))
    return page


def says(page, outcome, next_step=""):
    expect(page.locator("#outcome")).to_have_text(outcome)
    expect(page.locator("#next-step")).to_contain_text(next_step)


def claim(page, id, outcome="Now take their picture"):
    page.locator("#id").fill(id)
    page.keyboard.press("Enter")
    says(page, outcome)


def match_ada(page):
    claim(page, "ada")
    drop(page, "#capture", "ada.jpg", probe(0))
    says(page, "Match")


def no_verdict(page):
    expect(page.locator("#outcome")).not_to_have_text(re.compile("match", re.IGNORECASE))
    expect(page.locator(".match, #pair img[src], #figures *, #frames *")).to_have_count(0)


def verdicts(page):
    return [(event.id, event.code) for event in page.client.gallery.audit() if event.action == "verify"]


def set_option(page, label, text):
    page.locator("#options").evaluate("options => options.open = true")
    page.get_by_label(label).fill(text)


def test_a_guard_checks_an_id_by_keyboard_and_reads_plain_words_first(desk):
    screenshot(desk, "empty")
    expect(desk.locator("#id")).to_be_focused()
    desk.keyboard.type("ada\n")
    says(desk, "Now take their picture")
    expect(desk.locator("#portrait")).to_be_visible()
    choose(desk, "#probe", "door.jpg", probe(0))
    says(desk, "Match")
    expect(desk.locator("#compared")).to_contain_text("door.jpg against ada")
    for picture in ("#portrait", ".scene img", "#pair-reference", "#pair-probe"):
        expect(desk.locator(picture)).to_be_in_viewport()
    jargon = re.compile("FMR|yaw|likelihood|score|probe", re.IGNORECASE)
    assert not jargon.search(desk.inner_text("body"))
    press(desk, "#details summary")
    expect(desk.locator("#figures")).to_contain_text(re.compile("FMR.*Likelihood ratio.*Yaw"))
    screenshot(desk, "details")

    press(desk, "#next")
    expect(desk.locator("#id")).to_be_focused()
    expect(desk.locator(FACES)).to_have_count(0)
    no_verdict(desk)


def test_a_typed_id_counts_without_its_button(desk):
    match_ada(desk)
    desk.locator("#id").fill("bob")
    no_verdict(desk)
    expect(desk.locator(FACES)).to_have_count(0)
    drop(desk, "#capture", "ada.jpg", probe(0))
    says(desk, "No match", "Don't let them through")
    expect(desk.locator("#portrait")).to_be_visible()
    screenshot(desk, "no-match")
    assert verdicts(desk) == [("ada", "match"), ("bob", "no_match")]


def test_a_still_is_never_judged_against_a_later_claim(desk):
    drop(desk, "#capture", "early.jpg", probe(1))
    says(desk, "Not checked", "First give their id")
    match_ada(desk)
    claim(desk, "bob")
    drop(desk, "#claim", "passport.jpg", photo(0))
    says(desk, "Now take their picture")
    no_verdict(desk)
    assert verdicts(desk) == [("ada", "match")]


def test_an_answer_that_comes_late_is_not_shown_beside_the_next_claim(desk):
    # The answer is held in the page, past the reach of any abort.
    desk.evaluate(
        """() => {
            const real = fetch;
            window.fetch = async (url, { signal, ...rest }) => {
                const response = await real(url, rest);
                if (!url.endsWith("/verify")) return response;
                const verdict = await response.json();
                response.json = async () => verdict;
                return new Promise((resolve) => (window.release = () => resolve(response)));
            };
        }"""
    )
    claim(desk, "ada")
    drop(desk, "#capture", "ada.jpg", probe(0))
    while not desk.evaluate("'release' in window"):
        desk.wait_for_timeout(20)
    claim(desk, "bob")
    desk.evaluate("async () => { release(); await new Promise(requestAnimationFrame); }")
    says(desk, "Now take their picture")
    no_verdict(desk)


def test_a_file_dropped_beside_the_box_is_used_or_else_clears_the_verdict(desk):
    match_ada(desk)
    drop(desk, "#capture-heading", "bob.jpg", probe(1))
    says(desk, "No match")
    for outside in ("header", "#banner", "main"):
        drop(desk, "#capture", "ada.jpg", probe(0))
        says(desk, "Match")
        drop(desk, outside, "bob.jpg", probe(1))
        says(desk, "Not checked", "That file was not used")
        no_verdict(desk)


def test_the_portrait_cannot_be_dragged_in_as_the_capture(desk):
    claim(desk, "ada")
    desk.locator("#portrait").drag_to(desk.locator("#no-capture"))
    says(desk, "Now take their picture")


def test_an_option_drops_the_verdict_stays_in_sight_and_cannot_loosen_the_target(desk):
    match_ada(desk)
    set_option(desk, "Let in 1 stranger in", "10")
    no_verdict(desk)
    desk.get_by_text("Options", exact=True).click()
    expect(desk.locator("#chips")).to_have_text("At most 1 stranger in 10: not allowed")
    drop(desk, "#capture", "bob.jpg", probe(1))
    expect(desk.locator("#odds")).to_be_focused()
    says(desk, "Not checked")
    screenshot(desk, "options")
    assert verdicts(desk) == [("ada", "match")]

    desk.locator("#odds").fill("2000")
    desk.keyboard.press("Enter")
    says(desk, "No match")
    assert list(desk.client.gallery.audit())[-1].target_fmr == 0.0005
    desk.get_by_label("Clear: At most").click()
    no_verdict(desk)
    expect(desk.locator("#odds")).to_have_value("")


def test_a_region_start_and_end_typed_before_the_file_are_used_for_that_person_alone(desk, default, tmp_path):
    frames = [scene((640, 300), [(0, 150 + step, 150, 120), (1, 470 + step, 150, 120)]) for step in range(8)]
    clip = write_clip(tmp_path / "door.mp4", frames, fps=4)
    for label, text in {"Region": "320, 0, 320, 300", "from second": "0.5", "to second": "1.25"}.items():
        set_option(desk, re.compile(f"(?<!the ){label}"), text)
    claim(desk, "ada")
    drop(desk, "#capture", "door.mp4", clip.read_bytes())
    says(desk, "No match")
    expected = default.verify(default.enrol(photo(0)), clip, region=(320, 0, 320, 300), start=0.5, end=1.25)
    expect(desk.locator("#frames figcaption")).to_have_text([f"frame {number}" for number in expected.frames])
    expect(desk.locator("#chips button")).to_have_count(3)
    claim(desk, "bob")
    expect(desk.locator("#chips button")).to_have_count(0)


@pytest.mark.parametrize("idle", [False, True])
def test_a_revoked_token_leaves_nothing_for_the_next_to_sign_in(desk, idle):
    desk.clock.install()
    desk.reload()
    match_ada(desk)
    desk.client.tokens.revoke("test")
    if idle:
        desk.clock.fast_forward("00:31")
    else:
        desk.get_by_role("link", name="People").click()
    expect(desk.get_by_text("has been revoked")).to_be_visible()
    screenshot(desk, "sign-in")
    sign_in(desk, desk.client.tokens.create("next"))
    desk.get_by_role("link", name="Verify").click()
    says(desk, "Ready")
    expect(desk.locator("img[src^='data:']")).to_have_count(0)
    expect(desk.locator("#id")).to_have_value("")


def test_a_wrong_token_is_refused_and_signing_out_forgets_the_right_one(page):
    page.get_by_role("button", name="Sign out").click()
    sign_in(page, "wrong")
    expect(page.get_by_text("That token is wrong")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Token")).to_be_focused()


def test_a_passport_is_checked_and_enter_in_the_id_field_enrols_it(page, default):
    choose(page, "#passport", "<i>p</i>.jpg", photo())
    expect(page.locator("#checks tr")).to_have_count(len(default.portrait(photo()).checks))
    choose(page, "#probe", "door.jpg", probe())
    says(page, "Match")
    expect(page.locator("#compared")).to_contain_text("door.jpg against <i>p</i>.jpg")
    press(page, "#portrait-details summary")
    screenshot(page, "passport")
    assert page.client.gallery.entries() == []

    press(page, "#enrol")
    expect(page.locator("#enrol-image")).to_be_visible()
    page.keyboard.type("<b>x</b>\n")
    expect(page.locator("#id")).to_have_value("<b>x</b>")
    says(page, "Now take their picture")
    expect(page.locator("b, i")).to_have_count(0)
    assert "<b>x</b>" in page.client.gallery


def test_the_holder_is_chosen_from_a_passport_with_two_faces(page):
    drop(page, "#claim", "couple.jpg", jpeg(np.hstack([passport(0), passport(1)])))
    says(page, "Can't be checked", "several faces")
    screenshot(page, "ambiguous")
    page.locator("#face").fill("2")
    page.keyboard.press("Enter")
    says(page, "Now take their picture")
    drop(page, "#capture", "bob.jpg", probe(1))
    says(page, "Match")


def test_an_id_that_cannot_be_checked_is_not_announced_as_ready(desk, monkeypatch):
    desk.client.gallery.renew("ada", "1d")
    desk.client.gallery.suspend("bob")
    later = entries.now() + timedelta(days=2)
    monkeypatch.setattr(entries, "now", lambda: later)
    for id, outcome in {
        "nobody": "Not enrolled",
        "..": "Not enrolled",
        "bob": "Suspended",
        "ada": "Expired",
    }.items():
        claim(desk, id, outcome)
        expect(desk.locator("#probe")).to_be_disabled()
        assert not re.search("PATCH|existing=|--|biover ", desk.inner_text("main"))
    screenshot(desk, "expired")
    desk.client.gallery.renew("ada", "never")
    desk.keyboard.press("Enter")
    says(desk, "Now take their picture")

    desk.client.gallery.suspend("ada")
    drop(desk, "#capture", "ada.jpg", probe(0))
    says(desk, "Suspended")
    expect(desk.locator("#claim-facts")).to_contain_text("Suspended")


def test_a_file_may_be_moved_once_chosen_and_one_that_has_gone_is_not_blamed_on_the_service(page, tmp_path):
    file = tmp_path / "passport.jpg"
    file.write_bytes(photo())
    page.evaluate("addEventListener('change', ({ target }) => (window.kept ??= target.files[0]), true)")
    page.set_input_files("#passport", file)
    says(page, "Now take their picture")
    file.unlink()
    drop(page, "#capture", "door.jpg", probe())
    says(page, "Match")

    gone = page.evaluate_handle(
        "() => { const files = new DataTransfer(); files.items.add(kept); return files; }"
    )
    page.dispatch_event("#capture", "drop", {"dataTransfer": gone})
    says(page, "Not checked", "passport.jpg can't be read: it was moved")


def test_a_stalled_check_is_cancelled_and_tried_again(desk):
    claim(desk, "ada")
    desk.route("**/verify", lambda _: None, times=1)
    with desk.expect_request("**/verify"):
        drop(desk, "#capture", "ada.jpg", probe(0))
    says(desk, "Checking")
    screenshot(desk, "busy")
    with desk.expect_event("requestfailed"):
        press(desk, "#cancel")
    says(desk, "Not checked")
    desk.keyboard.press("Enter")
    says(desk, "Match")


def test_each_failure_says_what_to_do_and_names_no_command(desk):
    fault = {"code": "gallery_unavailable", "reason": "leave out --config, or run `biover gallery migrate`"}
    match_ada(desk)
    for handler, advice in [
        (lambda route: route.abort(), "Check the network"),
        (lambda route: route.fulfill(status=503, json=fault), "Tell whoever runs it"),
        (lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"), "fault (502)"),
    ]:
        desk.route("**/verify", handler, times=1)
        drop(desk, "#capture", "ada.jpg", probe(0))
        says(desk, "Not checked", advice)
        no_verdict(desk)
        assert "--" not in desk.inner_text("main")
    drop(desk, "#capture", "notes.txt", b"not a picture")
    says(desk, "Not checked", "The still or clip is not a picture or video")
    drop(desk, "#capture", "wall.jpg", jpeg(scene((320, 240), [])))
    says(desk, "Can't tell", "No face was found. Ask them to come closer")
    screenshot(desk, "no-face")


def test_a_file_past_the_limit_is_refused_before_it_is_sent(serve, browser):
    with signed_in(browser, serve(megabytes=1)) as page:
        drop(page, "#claim", "scan.jpg", bytes(2**20 + 1))
        says(page, "Can't be checked", "limit of 1 MB")


def test_everyone_is_marked_and_a_click_chooses_the_claimant(desk):
    claim(desk, "ada")
    drop(desk, "#capture", "door.jpg", PAIR)
    says(desk, "Match", "one of several people")
    picture = desk.locator(".scene img").bounding_box()
    for mark, (x, y) in zip(desk.locator(".mark").all(), [(250, 230), (560, 240)], strict=True):
        box, scale = mark.bounding_box(), picture["width"] / 800
        assert box["x"] + box["width"] / 2 == pytest.approx(picture["x"] + x * scale, abs=12)
        assert box["y"] + box["height"] / 2 == pytest.approx(picture["y"] + y * scale, abs=20)
    expect(desk.locator(".mark").first).to_have_class("mark match")
    desk.locator("#outcome").click()
    screenshot(desk, "verify")

    press(desk, ".mark:last-child")
    says(desk, "No match")
    expect(desk.locator(".mark")).to_have_class(["mark", "mark no_match"])
    expect(desk.locator(".mark").last).to_be_focused()
    desk.get_by_role("button", name="Check everyone again").click()
    says(desk, "Match")


def test_the_report_that_is_saved_is_of_the_verdict_on_the_screen(desk):
    claim(desk, "ada")
    drop(desk, "#capture", "door.jpg", PAIR)
    desk.locator(".mark:not(.match)").click()
    says(desk, "No match")
    with desk.expect_download() as download:
        press(desk, "#report")
    report = download.value.path().read_text()
    for fact in ("<b>no match</b>", "<b>ada</b>", "door.jpg", hashlib.sha256(PAIR).hexdigest()):
        assert fact in report
    says(desk, "No match")


def test_someone_who_walks_by_later_in_a_clip_can_be_chosen(desk, tmp_path):
    frames = [
        scene((480, 270), [(step // 6, 120 + 240 * (step // 6) + 6 * step, 135, 120)]) for step in range(12)
    ]
    claim(desk, "ada")
    drop(desk, "#capture", "door.mp4", write_clip(tmp_path / "door.mp4", frames, fps=4).read_bytes())
    says(desk, "Match", "one of several people")
    screenshot(desk, "clip")
    desk.locator(".close-up:not(.match)").click()
    says(desk, "No match")


def test_a_token_that_may_only_verify_gets_only_that(desk, browser):
    token = desk.client.tokens.create("door", verify_only=True)
    with signed_in(browser, desk.client, token) as page:
        expect(page.get_by_role("link")).to_have_count(0)
        match_ada(page)
        expect(page.get_by_text("Your token can't see enrolled photos")).to_be_visible()
        drop(page, "#claim", "passport.jpg", photo(1))
        drop(page, "#capture", "bob.jpg", probe(1))
        says(page, "Match")
        expect(page.locator("#portrait")).to_be_visible()
        expect(page.locator("#enrol:visible, #report:visible")).to_have_count(0)


def test_a_phone_shows_the_verdict_and_both_faces_without_scrolling(desk, browser):
    id = "W" * 60
    desk.client.gallery.enrol(id, photo(0))
    with signed_in(browser, desk.client, viewport=PHONE, is_mobile=True, color_scheme="dark") as page:
        screenshot(page, "phone-empty")
        claim(page, id)
        page.locator("#options summary").click()
        drop(page, "#capture", f"{id}.jpg", PAIR)
        says(page, "Match")
        for part in ("#outcome", "#pair-reference", "#pair-probe", "#next"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        page.locator("#details summary").click()
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        screenshot(page, "phone")


def test_a_verdict_prints_on_one_page_with_its_figures_and_no_controls(desk):
    claim(desk, "ada")
    drop(desk, "#capture", "door.jpg", jpeg(snapshot(0)))
    says(desk, "Match")
    with pypdfium2.PdfDocument(desk.pdf(format="A4")) as printed:
        (sheet,) = printed
        text = " ".join(sheet.get_textpage().get_text_range().split())
    assert all(words in text for words in ("Match", "door.jpg against ada", "Likelihood ratio"))
    assert not any(words in text for words in ("Next person", "Choose or drop", "Sign out", "Look up"))
