"""Files of generated faces. Each says in its metadata that it is synthetic."""

import io
from typing import Any

import cv2
import PIL.ExifTags
import PIL.Image
import PIL.PngImagePlugin

from biover.errors import InputError
from biover.types.faces import Image

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP", ".gif": "GIF"}
ANIMATED = (".gif", ".webp")
FRAME_MILLISECONDS = 80
_PNG_HEADER = 33  # bytes of the signature and the IHDR chunk, which come first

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
    usable = ANIMATED if len(frames) > 1 else FORMATS
    if suffix.lower() not in usable:
        raise InputError(f"cannot write this as {suffix!r}; end the name in one of: {', '.join(usable)}")
    notice, source_type = _EDITED if edited else _GENERATED
    kind, xmp = FORMATS[suffix.lower()], _XMP.format(source_type)
    if kind == "PNG":
        return _png(frames[0], notice, xmp)
    first, *rest = map(PIL.Image.fromarray, frames)
    exif = PIL.Image.Exif()
    exif[PIL.ExifTags.Base.ImageDescription] = notice
    options: dict[str, Any] = {"comment": notice, "exif": exif.tobytes(), "xmp": xmp.encode(), "quality": 92}
    if rest:
        options.update(save_all=True, append_images=rest + rest[-2::-1], duration=FRAME_MILLISECONDS, loop=0)
    file = io.BytesIO()
    first.save(file, kind, **options)
    return file.getvalue()


def _png(image: Image, notice: str, xmp: str) -> bytes:
    """OpenCV encodes twice as quickly as Pillow, but writes no text."""
    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if image.ndim == 3 else image
    data = cv2.imencode(".png", bgr)[1].tobytes()
    text = PIL.PngImagePlugin.PngInfo()
    text.add_text("Description", notice)
    text.add_itxt("XML:com.adobe.xmp", xmp)
    chunks = io.BytesIO()
    for name, content, _ in text.chunks:
        PIL.PngImagePlugin.putchunk(chunks, name, content)
    return data[:_PNG_HEADER] + chunks.getvalue() + data[_PNG_HEADER:]
