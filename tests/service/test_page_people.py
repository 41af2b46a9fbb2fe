"""The people view, in Chromium."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from biover.gallery import entries
from biover.gallery.enrolment import Enrolment
from tests.support.browser import (  # noqa: F401
    PHONE,
    browser_fixture,
    choose,
    drop,
    fits,
    press,
    screenshot,
    signed_in,
)
from tests.support.serving import photo, probe, serve_fixture  # noqa: F401


@pytest.fixture
def page(serve, browser):
    """The people view of a gallery that holds ada, for a guard who is ahead of UTC."""
    client = serve()
    client.gallery.enrol("ada", photo(0))
    with signed_in(browser, client, timezone_id="Asia/Tokyo") as page:
        press(page, "a[href='#people']")
        expect(page.locator("#people th")).to_have_text(["ada"])
        yield page


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_ada(page):
    click(page, "ada")
    expect(page.locator("#person-image")).to_be_visible()


def give_photo(page, data):
    drop(page, "#enrol-form", "passport.jpg", data)
    expect(page.locator("#enrol-image")).to_be_visible()


def is_ada(page, person):
    return bool(page.client.gallery.verify("ada", probe(person)))


def test_people_are_listed_a_page_at_a_time_and_found_by_part_of_an_id(page):
    gallery = page.client.gallery
    enrolment = Enrolment(gallery.reference("ada").template)
    for number in range(55):
        gallery.store(f"Guest <b>{number}</b>", enrolment)
    page.reload()
    expect(page.locator("#people tr")).to_have_count(50)
    click(page, "Show more")
    expect(page.locator("#people tr")).to_have_count(56)
    expect(page.locator("#more")).to_be_hidden()
    gallery.suspend("Guest <b>52</b>")
    page.get_by_label("Find by id").fill("guest <b>5")
    expect(page.locator("#people th")).to_have_text([f"Guest <b>{n}</b>" for n in (5, 50, 51, 52, 53, 54)])
    screenshot(page, "people")
    page.get_by_label("Find by id").fill("nobody")
    expect(page.get_by_text("No id holds that")).to_be_visible()
    assert "view" not in [event.action for event in gallery.audit()]


def test_a_double_click_on_enrol_enrols_once_and_reports_no_failure(page):
    sent = []
    page.on("request", lambda request: request.method == "PUT" and sent.append(request))
    click(page, "Enrol a person…")
    drop(page, "#enrol-form", "notes.txt", b"not a picture")
    expect(page.locator("#enrol-photo-status")).to_contain_text("The photo is not")
    give_photo(page, photo(1))
    page.locator("#enrol-id").fill("..")
    page.locator("#enrol-until").fill("2099-01-31")
    screenshot(page, "enrol")
    page.locator("#enrol-submit").dblclick()
    expect(page.locator("#people th")).to_have_text(["ada", ".."])
    expect(page.locator(".error:visible, dialog[open]")).to_have_count(0)
    assert len(sent) == 1
    assert page.client.gallery.get("..").expires == datetime(2099, 1, 31, 14, 59, 59, tzinfo=UTC)


def test_an_id_that_is_taken_is_replaced_only_after_both_photos_were_shown(page):
    press(page, "#add")
    choose(page, "#enrol-photo", "bob.jpg", photo(1))
    expect(page.locator("#enrol-image")).to_be_visible()
    page.locator("#enrol-id").fill("ada")
    page.keyboard.press("Enter")
    expect(page.locator("#enrol-loss")).to_contain_text("ada is already enrolled")
    expect(page.locator("#enrol-old-image")).to_be_visible()
    screenshot(page, "replace")
    page.keyboard.press("Enter")
    expect(page.locator("dialog[open]")).to_have_count(0)
    assert is_ada(page, 0)

    open_ada(page)
    click(page, "Replace photo…")
    give_photo(page, photo(1))
    click(page, "Replace the photo")
    expect(page.get_by_text("Replaced the photo of ada")).to_be_visible()
    assert (is_ada(page, 0), is_ada(page, 1)) == (False, True)


def test_an_enrolment_is_renewed_suspended_and_resumed_by_keyboard(page, monkeypatch):
    gallery, later = page.client.gallery, entries.now() + timedelta(days=2)
    gallery.renew("ada", "1d")
    monkeypatch.setattr(entries, "now", lambda: later)
    press(page, "#people button")
    expect(page.locator("#person-facts")).to_contain_text("Expired")
    screenshot(page, "person")
    page.locator("#renew-until").fill("2099-01-31")
    page.keyboard.press("Enter")
    expect(page.locator("#people")).to_contain_text("Jan 31, 2099")
    for button, shown, state in [
        ("#never", "No end date", (None, False)),
        ("#suspend", "Suspended", (None, True)),
        ("#suspend", "Valid", (None, False)),
    ]:
        press(page, button)
        expect(page.locator("#people")).to_contain_text(shown)
        assert (gallery.get("ada").expires, gallery.get("ada").suspended) == state
    page.keyboard.press("Escape")
    expect(page.locator("#people button")).to_be_focused()


def test_removal_asks_first_and_takes_their_verdict_with_it(page):
    open_ada(page)
    click(page, "Verify them")
    expect(page.locator("#portrait")).to_be_visible()
    drop(page, "#capture", "ada.jpg", probe(0))
    expect(page.locator("#outcome")).to_have_text("Match")
    page.get_by_role("link", name="People").click()
    open_ada(page)
    press(page, "#remove")
    expect(page.get_by_role("alertdialog")).to_contain_text("Remove ada?")
    screenshot(page, "remove")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alertdialog")).to_be_hidden()
    assert "ada" in page.client.gallery

    click(page, "Remove…")
    click(page, "Remove for good")
    expect(page.get_by_text("Nobody is enrolled yet")).to_be_visible()
    assert "ada" not in page.client.gallery
    page.get_by_role("link", name="Verify").click()
    expect(page.locator("#outcome")).to_have_text("Ready")
    expect(page.locator("img[src^='data:']")).to_have_count(0)


def test_the_list_and_its_dialogs_fit_a_phone(page):
    page.client.gallery.enrol("W" * 60, photo(1), expires="90d")
    page.set_viewport_size(PHONE)
    page.reload()
    expect(page.locator("#people tr")).to_have_count(2)
    assert fits(page)
    screenshot(page, "phone-people")
    click(page, "W" * 60)
    expect(page.locator("#person-image")).to_be_visible()
    assert fits(page)
    screenshot(page, "phone-person")
    click(page, "Replace photo…")
    give_photo(page, photo(0))
    assert fits(page)
    screenshot(page, "phone-replace")
