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

from biover.media.inputs import MAX_DOCUMENT_PIXELS, MAX_PAGES, Input
from biover.toolkit.orientation import EXIF, Orientation
from biover.toolkit.reframing import stretched
from biover.types.faces import Image
from biover.types.framing import MAX_STRETCH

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
_X_RESOLUTION, _Y_RESOLUTION = 282, 283
_SQUARE = 1.03  # pixels nearer to square than this are left alone
_BAND_PIXELS = 4_000_000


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
    pages, pixels = [], 0
    for number in itertools.count():
        with opened.decoding():
            try:
                picture.seek(number)
            except EOFError:
                break
            opened.limit(number + 1, MAX_PAGES, "pages")
            opened.limit_pixels(*picture.size)
            pixels += picture.width * picture.height
            opened.limit(pixels / 1e6, MAX_DOCUMENT_PIXELS // 10**6, "megapixels in all its pages")
            if not picture.getexif().get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                pages.append(number)
    return pages or [0]


def decode(opened: Input, picture: PIL.Image.Image) -> Image:
    """The page or frame that the picture is at."""
    opened.limit_pixels(*picture.size)
    with opened.decoding():
        return corrected(opened, picture, _rgb(picture))


def from_pillow(picture: PIL.Image.Image) -> Image:
    return decode(
        Input("the Pillow image", io.BytesIO(), 0, "JPEG" if picture.format == "JPEG" else "picture"), picture
    )


def corrected(opened: Input, picture: PIL.Image.Image, image: Image) -> Image:
    """The picture's decoded pixels, made square and upright."""
    stretch = pixel_stretch(picture)
    opened.limit_pixels(image.shape[1] * max(stretch, 1), len(image) * max(1 / stretch, 1))
    # After decoding, since the TIFF and HEIC readers turn the picture themselves and drop the tag.
    return orientation(picture).apply(stretched(image, stretch))


def pixel_stretch(picture: PIL.Image.Image) -> float:
    """A pixel's width over its height, by the stated resolutions. A ratio past belief is ignored."""
    info = picture.info
    with suppress(SyntaxError, ValueError, TypeError, ZeroDivisionError, struct.error):
        exif = picture.getexif()
        stated = [info.get(key) for key in ("jfif_density", "dpi", "resolution", "aspect")]
        if _X_RESOLUTION in exif and _Y_RESOLUTION in exif:
            stated.append((exif[_X_RESOLUTION], exif[_Y_RESOLUTION]))
        ratios = (float(down) / float(across) for across, down in filter(None, stated))
        return next((ratio for ratio in ratios if _SQUARE < max(ratio, 1 / ratio) <= MAX_STRETCH), 1.0)
    return 1.0


def orientation(picture: PIL.Image.Image) -> Orientation:
    with suppress(SyntaxError, ValueError, TypeError, struct.error):  # broken EXIF spoils no pixels
        return EXIF.get(picture.getexif().get(_ORIENTATION, 1), Orientation())
    return Orientation()


def _rgb(picture: PIL.Image.Image) -> Image:
    """A band at a time, since each step of converting a large picture whole would make another copy."""
    picture.load()
    width, height = picture.size
    rows = max(_BAND_PIXELS // width, 1)

    def bands() -> Iterator[PIL.Image.Image]:
        if rows >= height:
            return iter([picture])
        return (picture.crop((0, top, width, min(top + rows, height))) for top in range(0, height, rows))

    white = _white_level(bands()) if picture.mode.startswith(("I", "F")) else None
    image = np.empty((height, width, 3), np.uint8)
    for top, band in zip(range(0, height, rows), bands(), strict=True):
        image[top : top + rows] = _deep_grey(band, white) if white else _plain_rgb(band)
    return image


def _plain_rgb(picture: PIL.Image.Image) -> Image:
    if picture.mode == "CMYK" and picture.info.get("icc_profile"):
        picture = _by_profile(picture)
    if picture.has_transparency_data:
        picture = _on_white(picture.convert("RGBA"))
    return np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))


def opaque(rgba: Image) -> Image:
    return _rgb(PIL.Image.fromarray(rgba))


def _on_white(rgba: PIL.Image.Image) -> PIL.Image.Image:
    paper = PIL.Image.new("RGB", rgba.size, "white")
    paper.paste(rgba, mask=rgba)
    return paper


def _levels(band: PIL.Image.Image) -> np.ndarray:
    return np.nan_to_num(np.asarray(band, np.float32), posinf=0).clip(0)


def _white_level(bands: Iterator[PIL.Image.Image]) -> float:
    """Cameras put 10, 12 or 14 bits in 16, so white is the first such level that holds every value."""
    brightest = max(float(_levels(band).max()) for band in bands)
    return next((2**bits - 1 for bits in (1, 8, 10, 12, 14, 16) if brightest <= 2**bits - 0.5), brightest)


def _deep_grey(band: PIL.Image.Image, white: float) -> Image:
    return np.asarray(cv2.cvtColor(cv2.convertScaleAbs(_levels(band), alpha=255 / white), cv2.COLOR_GRAY2RGB))


def _by_profile(picture: PIL.Image.Image) -> PIL.Image.Image:
    """Inks turn into garish colours without the printer's profile."""
    from PIL import ImageCms

    profile, screen = io.BytesIO(picture.info["icc_profile"]), ImageCms.createProfile("sRGB")
    with suppress(ImageCms.PyCMSError):
        return ImageCms.profileToProfile(picture, profile, screen, outputMode="RGB") or picture
    return picture
