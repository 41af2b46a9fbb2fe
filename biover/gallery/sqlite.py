"""A gallery in one file."""

import contextlib
import sqlite3
import stat
import time
from pathlib import Path

import sqlalchemy
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from biover.gallery import schema
from biover.gallery.database import LOCK_TIMEOUT, Database
from biover.gallery.errors import GalleryError
from biover.storage.files import cause

_SETTINGS = """
    PRAGMA fullfsync = ON;
    PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA journal_size_limit = 8000000;
"""
_ADVICE = {
    sqlite3.SQLITE_BUSY: "another process is writing to it, so try again",
    sqlite3.SQLITE_FULL: "free some space; what was enrolled before is safe",
    sqlite3.SQLITE_IOERR: "check the disk and its free space",
    sqlite3.SQLITE_NOTADB: "check the path, or restore a backup",
    sqlite3.SQLITE_CANTOPEN: "check that you may write to it and its folder",
    sqlite3.SQLITE_READONLY: "check that you may write to it and its folder",
}


class SQLite(Database):
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        engine = sqlalchemy.create_engine(
            "sqlite://", creator=self._open, poolclass=sqlalchemy.QueuePool, max_overflow=-1
        )
        super().__init__(str(path), engine)

    def _open(self) -> sqlite3.Connection:
        # With mode=rw, only `prepare` ever makes the file.
        connection = sqlite3.connect(
            f"{self.path.as_uri()}?mode=rw",
            timeout=LOCK_TIMEOUT,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        connection.executescript(_SETTINGS)
        return connection

    def exists(self) -> bool:
        try:
            mode = self.path.stat().st_mode
        except FileNotFoundError:
            return False
        except OSError as error:
            raise GalleryError(
                f"cannot open the gallery {self.name}: {cause(error)}; check the path"
            ) from None
        if not stat.S_ISREG(mode):
            raise GalleryError(f"{self.name} is not a file; give a name such as gallery.db")
        with self.transaction() as connection:
            found = self.holds_gallery(connection)
            if not found and sqlalchemy.inspect(connection).get_table_names():
                raise GalleryError(f"{self.name} is another program's database; choose another path")
        return found

    def prepare(self) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with contextlib.suppress(FileExistsError):
                self.path.touch(mode=0o600, exist_ok=False)
            self.path.chmod(0o600)  # SQLite gives the log the same mode
        except OSError as error:
            raise GalleryError(
                f"cannot make the gallery {self.name}: {cause(error)}; check the path"
            ) from None
        self._retry_pragma("PRAGMA journal_mode = WAL", "wal", "try again, on a local disk")

    def rebuild_index(self, connection: Connection) -> None:
        connection.exec_driver_sql(f"REINDEX {schema.tags.name}")

    def empty_log(self) -> None:
        advice = (
            "the change is made, but its log still holds old data; run `biover gallery purge --yes` later"
        )
        self._retry_pragma("PRAGMA wal_checkpoint(TRUNCATE)", 0, advice)

    def _retry_pragma(self, pragma: str, success: object, advice: str) -> None:
        """Run a pragma that needs the file to itself, in short tries between which others get their turn."""
        deadline = time.monotonic() + LOCK_TIMEOUT
        with self._connection() as connection:
            connection.exec_driver_sql("PRAGMA busy_timeout = 200")
            try:
                while _try_pragma(connection, pragma) != success:
                    if time.monotonic() > deadline:
                        raise GalleryError(f"another process keeps {self.name} busy; {advice}")
                    time.sleep(0.05)
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {LOCK_TIMEOUT * 1000:.0f}")

    def _begin(self, connection: Connection, write: bool, sync: bool) -> None:
        if write:
            connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if sync else 'NORMAL'}")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    def _advice(self, error: BaseException | None) -> str:
        return _ADVICE.get(_code(error), "restore a backup")


def _try_pragma(connection: Connection, pragma: str) -> object:
    try:
        return connection.exec_driver_sql(pragma).scalar()
    except OperationalError as error:
        if _code(error.orig) != sqlite3.SQLITE_BUSY:
            raise
        return None


def _code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
