"""Pictures as they travel in a JSON response."""

import io
from typing import Annotated

import PIL.Image
from pydantic import Field

from biover.rendering.pages import data_uri
from biover.types.faces import Image

DataUrl = Annotated[str, Field(description="A JPEG, as a data: URL.")]


def jpeg(image: Image, longest: int = 640, quality: int = 92) -> bytes:
    picture, file = PIL.Image.fromarray(image), io.BytesIO()
    picture.thumbnail((longest, longest))
    picture.save(file, "JPEG", quality=quality)
    return file.getvalue()


def data_url(image: Image | bytes) -> str:
    """Bytes are a JPEG already."""
    data = image if isinstance(image, bytes) else jpeg(image)
    return data_uri("image/jpeg", data)
