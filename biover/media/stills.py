"""Still pictures."""

import io
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
import PIL.Image

from biover.faces import Image
from biover.files import read_bytes

Source: TypeAlias = str | PathLike[str] | bytes | Image


def read_image(source: Source) -> Image:
    if isinstance(source, np.ndarray):
        return source
    data = source if isinstance(source, bytes) else read_bytes(Path(source), 1 << 28)
    return np.asarray(PIL.Image.open(io.BytesIO(data)).convert("RGB"))
