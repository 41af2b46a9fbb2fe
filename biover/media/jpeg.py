"""JPEG, the commonest file, by the shortest way."""

import re

import simplejpeg

from biover.media.inputs import Input
from biover.types.faces import Image

_END = b"\xff\xd9"  # some cameras leave it out
_LOST_PIXELS = re.compile("premature end|bad (huffman|arithmetic) code|instead of RST", re.IGNORECASE)


def decode(opened: Input, data: bytes) -> Image | None:
    """The pixels as stored, or None for an odd file that needs Pillow.

    Pillow is slower, and fills in damaged rows without a word.
    """
    with opened.decoding():
        try:
            height, width, colours, _ = simplejpeg.decode_jpeg_header(data)
            opened.limit_pixels(width, height)
            if colours not in ("CMYK", "YCCK"):
                return simplejpeg.decode_jpeg(data if data.endswith(_END) else data + _END)
        except ValueError as error:
            if _LOST_PIXELS.search(str(error)):
                raise
            if _copied_as_text(data):
                raise ValueError("it was copied as text, which changed its line endings") from error
    return None


def _copied_as_text(data: bytes) -> bool:
    """Whether every LF follows a CR. In a sound file 1 in 256 does, and Pillow would give noise."""
    return data.count(b"\n") == data.count(b"\r\n") > 2


def may_need_correcting(data: bytes) -> bool:
    """False if the pixels (DA) are square, and start with no EXIF or XMP segment (E1) before them."""
    if data[6:11] == b"JFIF\0" and data[14:16] != data[16:18]:
        return True
    start = 2
    while data[start : start + 1] == b"\xff" and data[start + 1 : start + 2] not in b"\xe1\xda\xff":
        start += 2 + int.from_bytes(data[start + 2 : start + 4])
    return data[start : start + 2] != b"\xff\xda"
