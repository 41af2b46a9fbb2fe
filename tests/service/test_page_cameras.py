"""Taking a picture on the page: from a named camera, and from the browser's own."""

import shutil

import pytest
from playwright.sync_api import expect

import biover
from tests.support.browser import browser_fixture, screenshot, signed_in  # noqa: F401
from tests.support.cameras import View, http_camera, wait_for
from tests.support.serving import jpeg, photo, serve_fixture  # noqa: F401


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@pytest.fixture
def client(serve):
    """A service whose camera sees ada on the left, and a stranger."""
    with http_camera(View((0, 110, 120, 100), (1, 370, 120, 100), size=(480, 240))) as url:
        client = serve(cameras={name: biover.Camera(f"{url}/stream", name) for name in ("gate", "lobby")})
        client.gallery.enrol("ada", photo())
        wait_for(lambda: client.get("/ready").json()["cameras"]["gate"])
        yield client


def test_a_named_camera_is_watched_and_a_click_watches_that_spot(client, browser):
    with signed_in(browser, client) as page:
        page.locator("#id").fill("ada")
        click(page, "Camera gate")
        expect(page.locator("#outcome")).to_have_text("Match")
        expect(page.locator(".mark")).to_have_count(2)
        screenshot(page, "camera")
        page.locator(".mark:not(.match)").click()
        expect(page.locator("#outcome")).to_have_text("No match")
        expect(page.locator("#chips")).to_contain_text("Only the region")
        with page.expect_download() as download:
            click(page, "Save report")
        assert "Live, from gate" in download.value.path().read_text()
    assert [event.camera for event in client.gallery.audit() if event.action == "verify"] == ["gate", "gate"]


def test_a_token_that_is_tied_to_a_camera_is_offered_nothing_else(client, browser):
    with signed_in(browser, client, client.tokens.create("reader", camera="gate")) as page:
        page.locator("#id").fill("ada")
        expect(page.locator("#sources").locator("button:visible, label:visible")).to_have_text(
            ["Camera gate"]
        )
        click(page, "Camera gate")
        expect(page.locator("#outcome")).to_have_text("Match")
        expect(page.locator("#scenes img")).to_have_count(0)


def test_the_browsers_camera_takes_a_still_and_a_clip_and_then_goes_off(serve, browser, tmp_path):
    client, view, film = serve(), View((0, 160, 120, 120)), tmp_path / "webcam.mjpeg"
    client.gallery.enrol("ada", photo())
    film.write_bytes(b"".join(jpeg(view.frame(index)) for index in range(10)))
    flags = [
        "--disable-gpu",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={film}",
    ]
    with (
        browser.browser_type.launch(executable_path=shutil.which("chromium"), args=flags) as filming,
        signed_in(filming, client, permissions=["camera"]) as page,
    ):
        page.locator("#id").fill("ada")
        for button, name in [("Take the picture", "picture"), ("Film 4 seconds", "clip")]:
            click(page, "This device's camera")
            expect(page.get_by_role("button", name=button)).to_be_enabled()
            expect(page.locator(".match")).to_have_count(0)
            screenshot(page, "webcam")
            track = page.locator("video").evaluate_handle("video => video.srcObject.getTracks()[0]")
            click(page, button)
            expect(page.locator("#compared")).to_contain_text(f"This device's {name} against ada")
            expect(page.locator("#outcome")).to_have_text("Match")
            assert track.evaluate("track => track.readyState") == "ended"


def test_a_browser_without_a_camera_says_so(serve, browser):
    client = serve()
    client.gallery.enrol("ada", photo())
    with signed_in(browser, client) as page:
        refusal = "Promise.reject(new DOMException('', 'NotFoundError'))"
        page.evaluate(f"void (navigator.mediaDevices.getUserMedia = () => {refusal})")
        page.locator("#id").fill("ada")
        click(page, "This device's camera")
        expect(page.locator("#webcam-status")).to_contain_text("This device has no camera")
        expect(page.locator("#webcam-still")).to_be_disabled()
