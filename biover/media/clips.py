"""Any probe as a stream of frames. A still is a clip of one frame, and a document has one for each page."""

import math
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from biover.errors import InputError
from biover.media.frames import Clip, RgbFrame
from biover.media.inputs import Input, Source, is_pixels, open_input
from biover.media.spans import Span
from biover.media.stills import pages_of, read_image
from biover.types.faces import Image
from biover.types.frames import Frame

_ANIMATED = ("GIF", "PNG", "WebP", "AVIF")
_FIRST_FRAMES = 8 << 20  # bytes
_MIN_FRAMES = 3
_MULTI_PICTURE = (b"MPF\0", b"Container:Directory")


class _Stills:
    lost = 0

    def __init__(self, pages: Iterable[Image]) -> None:
        self._pages = pages

    def __iter__(self) -> Iterator[Frame]:
        return (RgbFrame(page, index) for index, page in enumerate(self._pages))


@contextmanager
def open_clip(source: Source, start: float | None = None, end: float | None = None) -> Iterator[Clip]:
    """Read the clip once, inside the `with`. `start` and `end` are in seconds, and a still ignores them."""
    span = Span(start or 0.0, math.inf if end is None else end)
    if not 0 <= span.start < span.end:
        raise InputError(f"start must be 0 or more and come before end, not {span}")
    if is_pixels(source):
        yield _Stills([read_image(source)])
        return
    with open_input(source) as opened:
        if opened.kind is None or _is_motion_jpeg(opened):
            from biover.media.video import open_video

            with open_video(opened, span) as video:
                yield video
        elif opened.kind in _ANIMATED and (animation := _animation(opened, span)):
            yield animation
        else:
            with closing(pages_of(opened)) as pages:
                yield _Stills(pages)


def _is_motion_jpeg(opened: Input) -> bool:
    """A network camera's stream of JPEGs. A phone's photo may join several too, and then says so."""
    if opened.kind != "JPEG":
        return False
    start = opened.read(_FIRST_FRAMES)
    if start.count(b"\xff\xd8\xff") < _MIN_FRAMES or any(mark in start[: 1 << 18] for mark in _MULTI_PICTURE):
        return False
    from biover.media.video import like_jpegs

    return like_jpegs(start, _MIN_FRAMES)


def _animation(opened: Input, span: Span) -> Clip | None:
    from biover.media.animations import Animation

    return Animation.of(opened, span)
