"""The views that a system makes of a photo, as files to look at."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageDraw
from numpy.typing import ArrayLike

from biover.errors import ConfigError, InputError
from biover.evaluation.folders import safe_name, staged
from biover.faces import Face, Image
from biover.generation.pictures import encode, sheet
from biover.media import Source
from biover.system import System

_TILE, _CAPTION, _MOST_COLUMNS = 160, 24, 9


def synthesise(
    system: System,
    photo: Source,
    out: str | PathLike[str],
    *,
    eyes: ArrayLike | None = None,
    face: int | None = None,
) -> list[Path]:
    """Write the aligned portrait, each view that enrolment would add, and last a contact sheet."""
    if not system.pipeline.augmenters:
        raise ConfigError(f"{system.name} synthesises no views; use a system that does, such as embedded")
    views = system.views(system.portrait(photo, eyes=eyes, face=face))
    pictures = {f"{index}-{_name(view)}.png": view.image for index, view in enumerate(views)}
    pictures["sheet.png"] = contact_sheet(views)
    paths = [Path(out, name) for name in pictures]
    if isinstance(photo, str | PathLike) and Path(photo).resolve() in map(Path.resolve, paths):
        raise InputError(f"writing in {out} would replace the photo itself; choose another --out")
    with staged(Path(out)) as draft:
        for name, picture in pictures.items():
            (draft / name).write_bytes(encode(picture, edited=True))
    return paths


def contact_sheet(views: Sequence[Face]) -> Image:
    """The views in order of yaw, each with its name."""
    ordered = sorted(views, key=lambda view: view.condition.yaw)
    return sheet([tile(view.image, view.view or "photo") for view in ordered], min(len(views), _MOST_COLUMNS))


def tile(image: Image, caption: str) -> Image:
    picture = PIL.Image.new("RGB", (_TILE + 4, _TILE + _CAPTION), "white")
    picture.paste(PIL.Image.fromarray(image).resize((_TILE, _TILE), PIL.Image.Resampling.BICUBIC), (2, 0))
    place = picture.width / 2, _TILE + _CAPTION / 2
    PIL.ImageDraw.Draw(picture).text(place, caption, "black", anchor="mm", font_size=13)
    return np.asarray(picture)


def _name(view: Face) -> str:
    return "+".join(map(safe_name, (view.view or "photo").split("+")))[:100]
