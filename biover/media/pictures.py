"""Picture files of any format and pixel type, as upright RGB."""

import importlib
import io
import itertools
import struct
import warnings
from collections.abc import Iterator
from contextlib import suppress

import cv2
import numpy as np
import PIL.Image
from PIL.ImageFile import ImageFile

from biover.media.inputs import MAX_PAGES, Input
from biover.toolkit.orientation import EXIF, Orientation
from biover.types.faces import Image

# Pillow warns of odd metadata, which is ignored here, and of large pictures, which have a limit here.
warnings.filterwarnings("ignore", module=r"PIL\.")

# `PIL.Image.open` would import, and offer the file to, the readers of some forty other formats.
_READERS = {
    "JPEG": "PIL.JpegImagePlugin.JpegImageFile",  # of a multi-picture file, the main picture alone
    "PNG": "PIL.PngImagePlugin.PngImageFile",
    "TIFF": "PIL.TiffImagePlugin.TiffImageFile",
    "WebP": "PIL.WebPImagePlugin.WebPImageFile",
    "AVIF": "PIL.AvifImagePlugin.AvifImageFile",
    "HEIC": "pillow_heif.HeifImageFile",
    "BMP": "PIL.BmpImagePlugin.BmpImageFile",
    "GIF": "PIL.GifImagePlugin.GifImageFile",
    "PGM": "PIL.PpmImagePlugin.PpmImageFile",
    "JPEG 2000": "PIL.Jpeg2KImagePlugin.Jpeg2KImageFile",
}
_ORIENTATION, _SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 0x0112, 254, 0b101


def open_picture(opened: Input) -> ImageFile:
    """Read the header, and no pixels."""
    module, _, reader = _READERS[opened.kind or ""].rpartition(".")
    with opened.decoding():
        opened.file.seek(0)
        picture: ImageFile = getattr(importlib.import_module(module), reader)(opened.file)
    opened.limit_pixels(*picture.size)
    return picture


def pages(opened: Input) -> Iterator[Image]:
    picture = open_picture(opened)
    for page in _tiff_pages(opened, picture) if opened.kind == "TIFF" else [picture.tell()]:
        with opened.decoding():
            picture.seek(page)
        yield decode(opened, picture)


def _tiff_pages(opened: Input, picture: ImageFile) -> list[int]:
    pages = []
    for number in itertools.count():
        with opened.decoding():
            try:
                picture.seek(number)
            except EOFError:
                break
            opened.limit(number + 1, MAX_PAGES, "pages")
            opened.limit_pixels(*picture.size)
            if not picture.getexif().get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                pages.append(number)
    return pages or [0]


def decode(opened: Input, picture: PIL.Image.Image) -> Image:
    """The page or frame that the picture is at."""
    opened.limit_pixels(*picture.size)
    with opened.decoding():
        image = _rgb(picture)
        # After decoding, since the TIFF and HEIC readers turn the picture themselves and drop the tag.
        return orientation(picture).apply(image)


def orientation(picture: PIL.Image.Image) -> Orientation:
    with suppress(SyntaxError, ValueError, TypeError, struct.error):  # broken EXIF spoils no pixels
        return EXIF.get(picture.getexif().get(_ORIENTATION, 1), Orientation())
    return Orientation()


def _rgb(picture: PIL.Image.Image) -> Image:
    picture.load()
    if picture.mode.startswith(("I", "F")):
        return _deep_grey(np.asarray(picture, np.float32))
    if picture.mode == "CMYK" and picture.info.get("icc_profile"):
        picture = _by_profile(picture)
    if picture.has_transparency_data:
        picture = _on_white(picture.convert("RGBA"))
    return np.array(picture if picture.mode == "RGB" else picture.convert("RGB"))


def opaque(rgba: Image) -> Image:
    return _rgb(PIL.Image.fromarray(rgba))


def _on_white(rgba: PIL.Image.Image) -> PIL.Image.Image:
    paper = PIL.Image.new("RGB", rgba.size, "white")
    paper.paste(rgba, mask=rgba)
    return paper


def _deep_grey(values: np.ndarray) -> Image:
    """Cameras put 10, 12 or 14 bits in 16, so white is the first such level that holds every value."""
    values = np.nan_to_num(values, posinf=0).clip(0)
    brightest = float(values.max())
    white = next((2**bits - 1 for bits in (1, 8, 10, 12, 14, 16) if brightest <= 2**bits - 0.5), brightest)
    return np.asarray(cv2.cvtColor(cv2.convertScaleAbs(values, alpha=255 / white), cv2.COLOR_GRAY2RGB))


def _by_profile(picture: PIL.Image.Image) -> PIL.Image.Image:
    """Inks turn into garish colours without the printer's profile."""
    from PIL import ImageCms

    profile, screen = io.BytesIO(picture.info["icc_profile"]), ImageCms.createProfile("sRGB")
    with suppress(ImageCms.PyCMSError):
        return ImageCms.profileToProfile(picture, profile, screen, outputMode="RGB") or picture
    return picture
