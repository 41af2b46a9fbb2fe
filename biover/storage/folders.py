"""Filling an output folder whole or not at all."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from biover.errors import InputError
from biover.storage.files import cause


def nearest_folder(folder: Path) -> Path:
    """The folder or its closest parent that exists. Raises if nothing could be written there."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(
            f"cannot write in {folder}: {nearest} is a file or is read-only; choose another folder"
        )
    return nearest


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """An empty folder whose files move into `folder` once all of them are written."""
    try:
        with tempfile.TemporaryDirectory(dir=nearest_folder(folder), prefix=".biover-") as draft:
            yield Path(draft)
            for file in sorted(path for path in Path(draft).rglob("*") if path.is_file()):
                target = folder / file.relative_to(draft)
                target.parent.mkdir(parents=True, exist_ok=True)
                file.replace(target)
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {cause(error)}") from None


def safe_name(text: str) -> str:
    """Part of a file's name, from any text."""
    return re.sub(r"[^\w-]+", "_", text)[:50] or "_"
