"""From `--gallery` to a database."""

import os
import re
from os import PathLike
from pathlib import Path

import platformdirs

from biover.gallery.database import Database
from biover.gallery.errors import GalleryError
from biover.gallery.postgresql import PostgreSQL
from biover.gallery.sqlite import SQLite

Location = str | PathLike[str]


def database_at(location: Location | None) -> Database:
    """The database at a path or URL. Nothing is opened or made yet."""
    if location is None:
        location = os.environ.get("BIOVER_GALLERY") or platformdirs.user_data_path("biover") / "gallery.db"
    text = os.fspath(location)
    if re.match(r"postgres(ql)?(\+\w+)?://", text):
        return PostgreSQL(text)
    # A mistyped URL must not become a file's name, nor be repeated with its password.
    if not text or re.search(r"://|^\s*postgres(ql)?:|:[^/\\]*@|password=", text):
        raise GalleryError("a gallery is a file's path, or a URL such as postgresql://user@host/database")
    if text.endswith(("/", os.sep)):
        raise GalleryError(f"{text} names a folder; give a file in it, such as {text}gallery.db")
    return SQLite(Path(text).expanduser())
