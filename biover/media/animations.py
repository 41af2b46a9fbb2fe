"""Animated GIF, PNG, WebP and AVIF."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from PIL.ImageFile import ImageFile

from biover.errors import InputError
from biover.media import pictures
from biover.media.frames import RgbFrame
from biover.media.inputs import Input
from biover.media.spans import Span
from biover.types.frames import Frame

MAX_CANVAS_PIXELS = 16_000_000
MAX_ANIMATION_PIXELS = 1_000_000_000  # of all the frames; 1080p reaches it at 480
_USUAL_DELAY = 100  # ms; what browsers give a frame that states none


@dataclass
class Animation:
    opened: Input
    picture: ImageFile
    span: Span
    lost: int = 0

    @classmethod
    def of(cls, opened: Input, span: Span) -> "Animation | None":
        """None for a file of one frame."""
        picture = pictures.open_picture(opened)
        with opened.decoding():
            if not getattr(picture, "is_animated", False):
                return None
        opened.limit_pixels(*picture.size, MAX_CANVAS_PIXELS)
        return cls(opened, picture, span)

    def __iter__(self) -> Iterator[Frame]:
        given = False
        for frame in itertools.takewhile(lambda frame: not self.span.over(frame.time or 0), self._frames()):
            if self.span.begun(frame.time or 0):
                given = True
                yield frame
        if not given:
            raise self.span.empty(self.opened.name, self.lost)

    def _frames(self) -> Iterator[Frame]:
        # A GIF does not state its length, and each frame is drawn over the last, so damage ends the clip.
        stated = 0 if self.opened.kind == "GIF" else getattr(self.picture, "n_frames", 0)
        elapsed = 0.0
        self._limit(stated or self._gif_frames())
        for index in range(stated) if stated else itertools.count():
            self._limit(index + 1)
            try:
                with self.opened.decoding():
                    self.picture.seek(index)
                image = pictures.decode(self.opened, self.picture)
            except InputError as error:
                ended = isinstance(error.__cause__, EOFError)
                self.lost = max(stated - index, 0 if ended else 1)
                return
            yield RgbFrame(image, index, elapsed / 1000)
            elapsed += self.picture.info.get("duration") or _USUAL_DELAY

    def _gif_frames(self) -> int:
        """Counting skips the pixels, so it is quick. Damage leaves the count unknown."""
        try:
            with self.opened.decoding():
                return getattr(pictures.open_picture(self.opened), "n_frames", 0)
        except InputError:
            return 0
        finally:
            self.picture = pictures.open_picture(self.opened)

    def _limit(self, frames: int) -> None:
        # A frame costs something however small it is.
        pixels = frames * max(self.picture.width * self.picture.height, 20_000)
        self.opened.limit(pixels / 1e6, MAX_ANIMATION_PIXELS // 10**6, "megapixels in all its frames")
