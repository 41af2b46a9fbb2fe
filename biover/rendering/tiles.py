"""Pictures with captions, in rows."""

from collections.abc import Sequence

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageOps

from biover.types.faces import Image
from biover.types.verdict import Outcome

INK, FAINT_INK = "#1c2330", "#5b6576"
COLOURS = {Outcome.MATCH: "#17753f", Outcome.NO_MATCH: "#b3261e", Outcome.INCONCLUSIVE: "#8a5a00"}
MARGIN = 8  # px, on each side of a tile


def text(words: str, width: int, size: int = 13, colour: str = INK, lines: int = 1) -> Image:
    """A white strip with room for that many lines."""
    strip = PIL.Image.new("RGB", (width, lines * (size + 4) + MARGIN), "white")
    PIL.ImageDraw.Draw(strip).text((MARGIN, 0), words, colour, font_size=size)
    return np.asarray(strip)


def tile(image: Image, caption: str, side: int = 168, size: int = 13, colour: str = INK) -> Image:
    """The picture in a square, over a caption of up to two lines."""
    square = PIL.ImageOps.pad(PIL.Image.fromarray(image).convert("RGB"), (side, side), color="#eef0f4")
    framed = np.asarray(PIL.ImageOps.expand(square, MARGIN, "white"))
    return np.vstack([framed, text(caption, framed.shape[1], size, colour, lines=2)])


def sheet(images: Sequence[Image], columns: int | None = None) -> Image:
    """Pictures of one size, side by side: in one strip, or in rows of `columns`."""
    columns = columns or len(images)
    cells = [*images, *[np.full_like(images[0], 255)] * (-len(images) % columns)]
    return np.vstack([np.hstack(cells[start : start + columns]) for start in range(0, len(cells), columns)])
