"""The portrait in an ePassport's data group 2 (ICAO 9303). Reading it does not authenticate it."""

import struct
from collections.abc import Iterator

from asn1crypto import parser

MAX_BYTES = 4 << 20
MAX_ELEMENTS = 64  # side by side in one template

# Only these tags are entered, so nesting is bounded and unknown elements are skipped unread.
_GROUP, _FIRST_FACE = "75", "7F61 7F60"
_ISO_19794, _ISO_39794 = "5F2E", "7F2E A1 65 A1 30 A1 A0 A0 80"

_FACE_MARK = b"FAC\0"
_RECORD_HEADER = struct.Struct(">4s4xIH")  # mark, record length, image count
_FACE_HEADER = struct.Struct(">IH14x")  # block length, feature point count
_FEATURE_POINT, _IMAGE_HEADER = 8, 12


def portrait(data: bytes) -> bytes:
    """The first face's JPEG or JPEG 2000 file. Raises ValueError or struct.error if there is none."""
    if data.startswith(_FACE_MARK):  # some readers save the record alone, and some the group's content
        return _record_image(data)
    face = _find(_find(data, _GROUP) or data, _FIRST_FACE)
    # BSI TR-03105 allows the older record under either tag.
    other = _find(face, _ISO_39794.partition(" ")[0])
    record = _find(face, _ISO_19794) or (other if other.startswith(_FACE_MARK) else b"")
    image = _record_image(record) if record else _find(face, _ISO_39794)
    if not image:
        raise ValueError("it holds no face image")
    return image


def _find(data: bytes, path: str) -> bytes:
    """The value at the end of a path of tags, or nothing."""
    for tag in map(bytes.fromhex, path.split()):
        data = next((value for header, value in _elements(data) if header.startswith(tag)), b"")
    return data


def _elements(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    for _ in range(MAX_ELEMENTS + 1):
        data = data.lstrip(b"\0\xff")  # ISO 7816-4 padding
        if not data:
            return
        *_, header, value, trailer = parser.parse(data)
        yield header, value
        data = data[len(header) + len(value) + len(trailer) :]
    raise ValueError(f"a template has more than {MAX_ELEMENTS} elements")


def _record_image(record: bytes) -> bytes:
    """Chips misstate the lengths, size and type of the image, so it is taken to run to the record's end."""
    mark, _, images = _RECORD_HEADER.unpack_from(record)
    if mark != _FACE_MARK:
        raise ValueError("its record is not of a face")
    block = record[_RECORD_HEADER.size :]
    length, points = _FACE_HEADER.unpack_from(block)
    start = _FACE_HEADER.size + points * _FEATURE_POINT + _IMAGE_HEADER
    return block[start:length] if images > 1 else block[start:]
