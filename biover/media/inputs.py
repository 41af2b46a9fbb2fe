"""A user's file or bytes, opened once and known by its content."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from os import PathLike, fsdecode
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TypeAlias, cast

from biover.errors import BioverError, InputError
from biover.storage.files import unreadable
from biover.types.faces import Image

if TYPE_CHECKING:
    import PIL.Image

MAX_BYTES = 512 << 20  # of anything held whole; a video file is streamed, and has no limit
MAX_PIXELS = 150_000_000  # A4 at 1200 dpi is 139 million
MAX_PHOTO_PIXELS = 210_000_000  # in a phone's formats, and as an array
MAX_DOCUMENT_PIXELS = 600_000_000  # of all the pages together
MAX_PAGES = 64

_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WebP": rb"RIFF....WEBP",
    "AVIF": rb"....ftyp(....){0,8}avi[fs]",
    "HEIC": rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
    "BMP": rb"BM",
    "GIF": rb"GIF8[79]a",
    "PGM": rb"P[1-6]\s",
    "JPEG 2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "DG2": rb"(\x75(\x81.|\x82..|\x83...|\x84....|.))?\x7f\x61|FAC\0",
    "PDF": rb"[^\0]{0,1019}%PDF-",  # readers allow a preamble
}
FORMATS = tuple(_SIGNATURES)


def _identify(head: bytes) -> str | None:
    """The format of a picture or document that starts with these bytes."""
    return next((kind for kind, mark in _SIGNATURES.items() if re.match(mark, head, re.DOTALL)), None)


@dataclass(frozen=True)
class Input:
    """An open, seekable file. One made with `Input.of` is a source too, and is left open."""

    name: str  # what messages call it
    file: BinaryIO
    size: int
    kind: str | None  # None for a video, as for anything unknown

    @classmethod
    def of(cls, name: str, file: BinaryIO) -> "Input":
        file.seek(0)
        head, size = file.read(1024), file.seek(0, io.SEEK_END)
        file.seek(0)
        made = cls(name, file, size, _identify(head))
        if not size:
            raise InputError(f"{name} is empty; save or copy it again")
        if made.kind:
            made.limit(size / 2**20, MAX_BYTES >> 20, "MB")
        return made

    def read(self, most: int = MAX_BYTES) -> bytes:
        self.file.seek(0)
        return self.file.read(min(self.size, most))

    def limit(self, amount: float, most: int, unit: str) -> None:
        if amount > most:
            raise InputError(f"{self.name} is past the limit of {most} {unit}; use a smaller copy")

    def limit_pixels(self, width: float, height: float, most: int | None = None) -> None:
        most = most or (MAX_PHOTO_PIXELS if self.kind in ("JPEG", "HEIC") else MAX_PIXELS)
        self.limit(width * height / 1e6, most // 10**6, f"megapixels, at {width:.0f}x{height:.0f}")

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Decoders meet a damaged file with exceptions of every type."""
        try:
            yield
        except BioverError:
            raise
        except Exception as error:
            cause = " ".join(str(error).split())[:100] or type(error).__name__
            raise InputError(
                f"{self.name} is a damaged or unsupported {self.kind or 'video'} file ({cause}); "
                "save or copy it again"
            ) from error


Source: TypeAlias = "str | PathLike[str] | bytes | Image | PIL.Image.Image | BinaryIO | Input"


def is_pixels(source: object) -> bool:
    """Whether it is an array or a Pillow image, and so no file."""
    return hasattr(source, "__array__") or hasattr(source, "getbands")


@contextmanager
def open_input(source: object) -> Iterator[Input]:
    if isinstance(source, Input):
        source.file.seek(0)
        yield source
        return
    if not isinstance(source, str | PathLike):
        yield _in_hand(source)
        return
    path = fsdecode(source)
    if re.match(r"[a-z]{3,5}:/", path, re.IGNORECASE) and not os.path.lexists(path):
        raise InputError(
            "a URL is no file; only a claim's one probe may be a camera's"
        )  # it may hold a password
    name = path if path.isprintable() and 0 < len(path) <= 500 else ascii(path[:500])
    with ExitStack() as stack:
        try:
            file = stack.enter_context(Path(path).open("rb"))
            opened = Input.of(name, file if file.seekable() else _drain(name, file))
        except IsADirectoryError:
            raise InputError(f"{name} is a folder; give the files in it") from None
        except OSError as error:
            raise InputError(unreadable(Path(name), error)) from None
        except ValueError as error:
            raise InputError(f"cannot read {name}: {error}; check the path") from None
        yield opened


def _in_hand(source: object) -> Input:
    """Bytes, or a file that the caller has opened and will close. It is read from its start."""
    if isinstance(source, bytes | bytearray | memoryview):
        return Input.of("the data", io.BytesIO(source))
    if not hasattr(source, "read"):
        kinds = "a path, bytes, an open file, a Pillow image or an RGB array"
        raise InputError(f"a picture must be {kinds}, not {type(source).__name__}")
    file = cast(BinaryIO, source)
    if getattr(file, "closed", False) or not isinstance(file.read(0), bytes):
        raise InputError("a file must be open, in binary mode ('rb')")
    seekable = hasattr(file, "seekable") and file.seekable()
    return Input.of("the file", file if seekable else _drain("the file", file))


def _drain(name: str, pipe: BinaryIO) -> BinaryIO:
    data = pipe.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} is past the limit of {MAX_BYTES >> 20} MB for a pipe; save it to a file")
    return io.BytesIO(data)
