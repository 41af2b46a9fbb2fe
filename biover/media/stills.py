"""Still pictures: photos, the pages of a scan, a chip's portrait, or an array."""

import io
from collections.abc import Generator
from contextlib import closing
from typing import Any, cast

import cv2
import numpy as np

from biover.errors import InputError
from biover.media import jpeg
from biover.media.inputs import FORMATS, MAX_PHOTO_PIXELS, Input, Source, is_pixels, open_input
from biover.types.faces import Image


def read_image(source: Source) -> Image:
    """An upright RGB picture. Of a document or an animation, it is the first page or frame."""
    with closing(read_pages(source)) as pages:
        return next(pages)


def read_pages(source: Source) -> Generator[Image, None, None]:
    """Each page of a PDF or TIFF in turn, or the one picture of anything else."""
    if hasattr(source, "getbands"):
        from biover.media import pictures

        yield pictures.from_pillow(cast(Any, source))
    elif is_pixels(source):
        yield _from_array(np.asarray(source))
    else:
        with open_input(source) as opened:
            yield from pages_of(opened)


def pages_of(opened: Input) -> Generator[Image, None, None]:
    """Each reader is imported when it is needed, since a cold start would feel them all."""
    if opened.kind is None:
        advice = f"give one of {', '.join(FORMATS)} (a clip can only be a probe)"
        raise InputError(f"{opened.name} is not a still picture; {advice}")
    if opened.kind == "JPEG" and (image := _plain_jpeg(opened)) is not None:
        yield image
    elif opened.kind == "DG2":
        yield from pages_of(_chip_portrait(opened))
    elif opened.kind == "PDF":
        from biover.media import pdf

        yield from pdf.render_pages(opened)
    else:
        from biover.media import pictures

        yield from pictures.pages(opened)


def _plain_jpeg(opened: Input) -> Image | None:
    image = jpeg.decode(opened, data := opened.read())
    if image is None or not jpeg.may_need_correcting(data):
        return image
    from biover.media import pictures

    return pictures.corrected(opened, pictures.open_picture(opened), image)


def _chip_portrait(opened: Input) -> Input:
    from biover.media import dg2

    opened.limit(opened.size / 2**20, dg2.MAX_BYTES >> 20, "MB for a DG2 file")
    with opened.decoding():
        portrait = Input.of(f"the portrait in {opened.name}", io.BytesIO(dg2.portrait(opened.read())))
    if portrait.kind not in ("JPEG", "JPEG 2000", "PNG"):
        raise InputError(f"{portrait.name} is neither JPEG nor JPEG 2000; read the chip again")
    return portrait


def _from_array(array: np.ndarray) -> Image:
    if array.dtype != np.uint8:
        raise InputError(f"a picture array must be uint8 from 0 to 255, not {array.dtype}; scale and cast it")
    if array.ndim < 2 or array.shape[2:] not in ((), (1,), (3,), (4,)) or not array.size:
        raise InputError(f"a picture array must have the shape (height, width, 3), not {array.shape}")
    if array.shape[0] * array.shape[1] > MAX_PHOTO_PIXELS:
        raise InputError(f"the array is past the limit of {MAX_PHOTO_PIXELS // 10**6} megapixels; shrink it")
    if array[::16, ::16].max() <= 1 and (array.min(), array.max()) == (0, 1):
        raise InputError("a picture array must run from 0 to 255, not 0 to 1; multiply it before the cast")
    array = np.ascontiguousarray(array)
    if array.shape[2:] == (4,):
        from biover.media import pictures

        return pictures.opaque(array)
    return array if array.shape[2:] == (3,) else np.asarray(cv2.cvtColor(array, cv2.COLOR_GRAY2RGB))
