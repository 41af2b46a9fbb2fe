"""Files of generated faces. Each says in its metadata that it is synthetic."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import PIL.ExifTags
import PIL.Image
import PIL.PngImagePlugin

from biover.errors import InputError
from biover.faces import Image

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP", ".gif": "GIF"}
FRAME_MILLISECONDS = 80

_GENERATED = "Synthetic face made by biover. It shows no real person.", "trainedAlgorithmicMedia"
_EDITED = "Synthetic edit of a photo, made by biover.", "compositeWithTrainedAlgorithmicMedia"
# Photo tools and platforms look for IPTC's digital source type.
_XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description rdf:about="" xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" '
    'Iptc4xmpExt:DigitalSourceType="http://cv.iptc.org/newscodes/digitalsourcetype/{}"/></rdf:RDF></x:xmpmeta>'
)


def encode(*frames: Image, suffix: str = ".png", edited: bool = False) -> bytes:
    """A still, or an animation that plays to and fro. `edited` marks a change to a real photo."""
    kind = FORMATS.get(suffix.lower())
    if kind is None or (kind == "JPEG" and len(frames) > 1):
        usable = [name for name, one in FORMATS.items() if len(frames) == 1 or one != "JPEG"]
        raise InputError(f"cannot write this as {suffix!r}; end the name in one of: {', '.join(usable)}")
    first, *rest = map(PIL.Image.fromarray, frames)
    options = _options(kind, *(_EDITED if edited else _GENERATED))
    if rest:
        options |= {
            "save_all": True,
            "append_images": rest + rest[-2::-1],
            "duration": FRAME_MILLISECONDS,
            "loop": 0,
        }
    file = io.BytesIO()
    first.save(file, kind, **options)
    return file.getvalue()


def _options(kind: str, notice: str, source_type: str) -> dict[str, Any]:
    xmp = _XMP.format(source_type)
    if kind == "PNG":
        text = PIL.PngImagePlugin.PngInfo()
        text.add_text("Description", notice)
        text.add_itxt("XML:com.adobe.xmp", xmp)
        return {"pnginfo": text, "compress_level": 1}
    exif = PIL.Image.Exif()
    exif[PIL.ExifTags.Base.ImageDescription] = notice
    return {"comment": notice, "exif": exif.tobytes(), "xmp": xmp.encode(), "quality": 92}


def sheet(images: Sequence[Image], columns: int | None = None) -> Image:
    """Pictures of one size, side by side: in one strip, or in rows of `columns`."""
    columns = columns or len(images)
    cells = [*images, *[np.full_like(images[0], 255)] * (-len(images) % columns)]
    return np.vstack([np.hstack(cells[start : start + columns]) for start in range(0, len(cells), columns)])
