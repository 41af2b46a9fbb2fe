"""The addresses of live sources. They may hold passwords, which no message repeats."""

import re
from urllib.parse import urlsplit

from biover.errors import InputError

PIPE = "-"
_NETWORK = re.compile(r"(rtsps?|https?)://", re.IGNORECASE)
_LOCAL = re.compile(r"(?:camera:|/dev/video)(\d+)")


def is_live(source: object) -> bool:
    """A `Path` is always a file."""
    return isinstance(source, str) and bool(
        source == PIPE or _NETWORK.match(source) or _LOCAL.fullmatch(source)
    )


def local_index(address: str) -> int | None:
    return int(found[1]) if (found := _LOCAL.fullmatch(address)) else None


def public_name(address: str) -> str:
    """The scheme, host and port. Cameras take passwords in the path and the query too."""
    if not _NETWORK.match(address):
        return "standard input" if address == PIPE else address
    try:
        parts = urlsplit(address)
        # An unescaped / or # in a password makes its start look like a host and port.
        if (
            not parts.hostname
            or "@" in parts.path + parts.fragment + parts.query.partition("=")[0]
            or parts.port == 0
        ):
            raise ValueError
    except ValueError:
        raise InputError(
            "cannot read the camera's URL; write rtsp://user:password@host:port/path, "
            "with any / # ? or @ in the password percent-encoded"
        ) from None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
