"""The program that draws a PDF's pages, at the resolution at which they were scanned.

`pdf.py` runs it in a process of its own, since a small file can make PDFium take any time and memory. It
reads the file's length and bytes, then for each byte more writes a line of JSON and that page's RGB pixels.
It imports nothing of biover's, so that it starts quickly.
"""

import contextlib
import json
import math
import sys
from typing import Any

import pypdfium2 as pdfium

MAX_NESTING = 12
MAX_DRAWN_PIXELS = 64_000_000  # A4 at 800 dpi
_MIN_SCAN = 64  # px; anything smaller is a logo or a rule
# Pixels to a point for a page with no scan on it, and for one with form fields, which may hold a photo.
_PLAIN_SCALE, _FORM_SCALE = 150 / 72, 300 / 72


def main(max_bytes: int, max_image_pixels: int) -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):  # only some systems can bound it
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (max_bytes, max_bytes))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        document = pdfium.PdfDocument(sys.stdin.buffer.read(int(sys.stdin.buffer.readline())))
        document.init_forms()
        _answer({"pages": len(document)})
        for number in range(len(document)):
            if not sys.stdin.buffer.read(1):
                return
            _draw(document[number], max_image_pixels)
    except pdfium.PdfiumError as error:
        _answer(
            {"password": True} if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD else {"damaged": str(error)}
        )


def _answer(facts: dict[str, Any], pixels: Any = b"") -> None:
    sys.stdout.buffer.write(json.dumps(facts).encode() + b"\n")
    sys.stdout.buffer.write(pixels)
    sys.stdout.buffer.flush()


def _draw(page: pdfium.PdfPage, max_image_pixels: int) -> None:
    scales = [_FORM_SCALE] if pdfium.raw.FPDFPage_GetAnnotCount(page) else []
    for part in page.get_objects(max_depth=MAX_NESTING + 2):
        if part.level > MAX_NESTING:
            return _answer({"limit": [MAX_NESTING, "levels of nesting"]})
        if isinstance(part, pdfium.PdfImage):
            width, height = part.get_px_size()
            if width * height > max_image_pixels:
                return _answer({"limit": [max_image_pixels // 10**6, f"megapixels, at {width}x{height}"]})
            scales += [_resolution(part)] if min(width, height) >= _MIN_SCAN else []
    scale = min(
        max(scales, default=0) or _PLAIN_SCALE, math.sqrt(MAX_DRAWN_PIXELS / math.prod(page.get_size()))
    )
    # The size is rounded up, and one pixel too many would resample the whole scan.
    bitmap = page.render(
        scale * (1 - 1e-6), rev_byteorder=True, force_bitmap_format=pdfium.raw.FPDFBitmap_BGR
    )
    _answer({"size": [bitmap.width, bitmap.height, bitmap.stride]}, bitmap.buffer)
    bitmap.close()
    return page.close()


def _resolution(image: pdfium.PdfImage) -> float:
    """Pixels to a point along the image's finer side, through the forms that hold it."""
    matrix, holder = image.get_matrix(), image.container
    while holder is not None:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    lengths = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
    return (
        max(side / length for side, length in zip(image.get_px_size(), lengths, strict=True))
        if all(lengths)
        else 0
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
