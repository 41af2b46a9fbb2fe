"""Copying a gallery as it is at one moment, while others write to it."""

import contextlib
from pathlib import Path

from sqlalchemy import Connection, select

from biover.gallery import schema
from biover.gallery.database import Database
from biover.gallery.errors import GalleryError
from biover.gallery.sqlite import SQLite
from biover.storage.files import cause, sync_folder


def copy(source: Connection, target: Database) -> None:
    """The rows stay encrypted. The copy appears whole or not at all, and never in place of anything."""
    if isinstance(target, SQLite):
        _copy_to_file(source, target.path)
    else:
        _copy_rows(source, target)


def _copy_to_file(source: Connection, path: Path) -> None:
    try:
        # A log left by a gallery of the same name would be replayed into the copy.
        for taken in (path, Path(f"{path}-wal")):
            if taken.exists():
                raise GalleryError(f"{taken} exists, and a backup overwrites nothing; choose another name")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = SQLite(Path(f"{path}.partial"))
        draft.name = str(path)
        try:
            _remove(draft.path)  # of a backup that was killed
            _copy_rows(source, draft)
            draft.path.rename(path)
        finally:
            _remove(draft.path)
        sync_folder(path.parent)
    except OSError as error:
        raise GalleryError(f"cannot write {path}: {cause(error)}; choose another place") from None


def _remove(draft: Path) -> None:
    for suffix in "", "-wal", "-shm", "-lock":
        Path(f"{draft}{suffix}").unlink(missing_ok=True)


def _copy_rows(source: Connection, target: Database) -> None:
    """People's keys go in last, so a draft that a kill leaves behind holds nothing that can be read."""
    tables = [table for table in schema.metadata.sorted_tables if table is not schema.slots]
    with contextlib.closing(target):
        target.prepare()
        with target.transaction(write=True) as connection:
            if target.holds_gallery(connection):
                raise GalleryError(f"{target.name} holds a gallery already; choose an empty database")
            schema.metadata.create_all(connection, checkfirst=False)
            for table in (*tables, schema.slots):
                query = select(table).order_by(*table.primary_key).execution_options(yield_per=200)
                with source.execute(query) as result:
                    for rows in result.partitions():
                        connection.execute(table.insert(), [row._asdict() for row in rows])
        target.empty_log()
