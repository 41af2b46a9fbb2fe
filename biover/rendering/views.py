"""The views that a system makes of a photo, as files to look at."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from numpy.typing import ArrayLike

from biover.errors import ConfigError, InputError
from biover.media import Source
from biover.rendering.encoding import encode
from biover.rendering.tiles import sheet, tile
from biover.storage.folders import safe_name, staged
from biover.types.faces import Face, Image
from biover.verification.system import System

_MAX_COLUMNS = 9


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
        raise ConfigError(f"{system.name} synthesises no views; use a system that does, such as classical")
    views = system.views(system.portrait(photo, eyes=eyes, face=face))
    pictures = {f"{index}-{_name(view)}.png": view.image for index, view in enumerate(views)}
    pictures["sheet.png"] = contact_sheet(views)
    paths = [Path(out, name) for name in pictures]
    if isinstance(photo, str | PathLike) and Path(photo).resolve() in map(Path.resolve, paths):
        raise InputError(f"writing in {out} would replace the photo itself; choose another folder")
    with staged(Path(out)) as draft:
        for name, picture in pictures.items():
            (draft / name).write_bytes(encode(picture, edited=True))
    return paths


def contact_sheet(views: Sequence[Face]) -> Image:
    """The views in order of yaw, each with its name."""
    ordered = sorted(views, key=lambda view: view.condition.yaw)
    return sheet([tile(view.image, view.view or "photo") for view in ordered], min(len(views), _MAX_COLUMNS))


def _name(view: Face) -> str:
    return "+".join(map(safe_name, (view.view or "photo").split("+")))[:100]
