"""Telling live sources from files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, TypeAlias

from biover.errors import InputError
from biover.media import Input, Source
from biover.media.addresses import is_live, public_name
from biover.media.inputs import is_pixels

if TYPE_CHECKING:
    from biover.media.camera import Camera

#: A file or picture, a camera or its address, or any iterable of pictures.
Probe: TypeAlias = "Source | Camera | Iterable[Source]"

_WHOLE = (str, bytes, bytearray, memoryview, os.PathLike, Input)


def is_camera(probe: object) -> bool:
    return is_live(probe) or hasattr(probe, "reconnect")


def is_stream(probe: object) -> bool:
    return isinstance(probe, Iterable) and not (
        isinstance(probe, _WHOLE) or is_pixels(probe) or hasattr(probe, "read")
    )


def live_probe(probes: Sequence[Probe]) -> "Probe | None":
    """The one live source, if that is what was given."""
    if not any(is_camera(probe) or is_stream(probe) for probe in probes):
        return None
    if len(probes) > 1:
        raise InputError("a camera or a stream of frames must be the only probe")
    return probes[0]


def camera_name(probes: Sequence[Probe]) -> str | None:
    """What the audit trail calls the camera, if there is one."""
    for probe in filter(is_camera, probes):
        return public_name(probe) if isinstance(probe, str) else getattr(probe, "name", None)
    return None


@contextmanager
def opened_camera(probe: object) -> Iterator["Camera"]:
    """A camera that is given by its address is closed afterwards."""
    from biover.media.camera import Camera

    if isinstance(probe, Camera):
        yield probe
    else:
        with closing(Camera(str(probe))) as camera:
            yield camera
