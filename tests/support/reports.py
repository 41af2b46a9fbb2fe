"""A report as Chromium shows and prints it."""

from contextlib import contextmanager

import pypdfium2

#: The last is that of A4 paper inside the margins.
WIDTHS = {"desktop": 1280, "phone": 360, "print": 680}
HOSTILE = "<img src=x onerror=alert(1)>&amp;\"'{{7*7}}"

_CUT_OFF = """() => [...document.body.querySelectorAll("*:not(svg *)")].filter((element) => {
    const box = element.getBoundingClientRect(), width = document.documentElement.clientWidth;
    const spills = element.clientWidth > 1 && element.scrollWidth > element.clientWidth + 1;
    return element.checkVisibility() && (box.right > width + 1 || box.left < -1 || spills);
}).map((element) => element.outerHTML.slice(0, 100))"""


@contextmanager
def opened(browser, path):
    """The page. It must fetch nothing, and break none of its own policy."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
        page.on("console", lambda note: faults.append(note.text))
        page.goto(path.absolute().as_uri())
        yield page
    assert faults == []


def cut_off(page):
    """Each element that reaches past the page or out of its own box, at any width."""
    found = []
    for medium, width in WIDTHS.items():
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media="print" if medium == "print" else "screen")
        found += [f"{medium}: {element}" for element in page.evaluate(_CUT_OFF)]
    return found


def printed(page):
    """The text of each sheet of A4."""
    page.emulate_media(media="print")
    document = pypdfium2.PdfDocument(page.pdf(format="A4", prefer_css_page_size=True))
    return [" ".join(sheet.get_textpage().get_text_bounded().split()) for sheet in document]
