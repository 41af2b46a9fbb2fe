"""The pages of a PDF, drawn at the resolution at which they were scanned."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing

import numpy as np
import pypdfium2 as pdfium

from biover.errors import InputError
from biover.media.inputs import MAX_PAGES, Input
from biover.types.faces import Image

MAX_NESTING = 12
MAX_DRAWN_PIXELS = 64_000_000  # A4 at 800 dpi
_MIN_SCAN = 64  # px; anything smaller is a logo or a rule
_PLAIN_SCALE = 150 / 72  # pixels to a point, for a page with no scan on it

_PDFIUM = threading.Lock()  # it must never run in two threads, even for two documents


def render_pages(opened: Input) -> Iterator[Image]:
    with _PDFIUM, opened.decoding():
        document = _open(opened)
        count = len(document)
    try:
        opened.limit(count, MAX_PAGES, "pages")
        for number in range(count):
            with _PDFIUM, opened.decoding(), closing(document[number]) as page:
                image = _render(page, _scale(opened, page))
            yield image
    finally:
        with _PDFIUM:
            document.close()


def _open(opened: Input) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(opened.read())
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise InputError(f"{opened.name} needs a password; save a copy without one") from None
        raise


def _scale(opened: Input, page: pdfium.PdfPage) -> float:
    """Pixels to a point: those of the finest scan on the page."""
    scales = []
    for part in page.get_objects(max_depth=MAX_NESTING + 2):
        opened.limit(part.level, MAX_NESTING, "levels of nesting")
        if isinstance(part, pdfium.PdfImage):
            width, height = part.get_px_size()
            opened.limit_pixels(width, height)
            if min(width, height) >= _MIN_SCAN and (area := _area(part)):
                scales.append(math.sqrt(width * height / area))
    most = math.sqrt(MAX_DRAWN_PIXELS / math.prod(page.get_size()))
    return min(max(scales, default=_PLAIN_SCALE), most)


def _area(part: pdfium.PdfObject | None) -> float:
    """The square points that an image covers, through the forms that hold it."""
    if part is None:
        return 1.0
    matrix = part.get_matrix()
    return abs(matrix.a * matrix.d - matrix.b * matrix.c) * _area(part.container)


def _render(page: pdfium.PdfPage, scale: float) -> Image:
    # The size is rounded up, and one pixel too many would resample the whole scan.
    with closing(page.render(scale * (1 - 1e-6), rev_byteorder=True)) as bitmap:
        return np.array(bitmap.to_numpy()[..., :3])
