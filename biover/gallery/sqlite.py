"""A gallery in one file."""

import contextlib
import os
import sqlite3
import stat
import time
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from urllib.parse import quote

import filelock
import sqlalchemy
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from biover.gallery import schema
from biover.gallery.database import LOCK_TIMEOUT, Database
from biover.gallery.errors import GalleryError, ReplacedGalleryError
from biover.storage.files import cause, sync_folder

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
        self._lock_file = filelock.FileLock(f"{self.path.resolve()}-lock", mode=0o600)
        self._erased = Path(f"{self.path.resolve()}-erased")
        self._file: tuple[int, int] | None = None  # its device and inode, once it has been opened
        self._anchor: sqlite3.Connection | None = None  # still reads the file if its name is taken away
        self._replaced = ""

    def _open(self) -> sqlite3.Connection:
        self._require_in_place()
        connection = self._connect()
        if self._file is None:
            self._file, self._anchor = _identity(self.path), self._connect()
        return connection

    def _connect(self) -> sqlite3.Connection:
        # With mode=rw, only `prepare` ever makes the file.
        connection = sqlite3.connect(
            f"{uri(self.path)}?mode=rw",
            timeout=LOCK_TIMEOUT,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        connection.executescript(_SETTINGS)
        return connection

    def close(self) -> None:
        with contextlib.suppress(ReplacedGalleryError):
            self._require_in_place()
        super().close()
        if self._anchor:
            self._anchor.close()
        self._file, self._anchor = None, None

    @contextlib.contextmanager
    def _writer(self) -> Iterator[None]:
        """Before 3.51.3, SQLite can lose commits if one connection checkpoints while another writes.

        A commit checkpoints after it has let go of SQLite's own lock, so this one is held around both.
        """
        with self._write_lock:
            try:
                self._lock_file.acquire(LOCK_TIMEOUT, poll_interval=0.002)
            except OSError as error:
                code = sqlite3.SQLITE_BUSY if isinstance(error, filelock.Timeout) else sqlite3.SQLITE_CANTOPEN
                raise GalleryError(f"cannot lock the gallery {self.name}; {_ADVICE[code]}") from None
            try:
                yield
            finally:
                self._lock_file.release()

    def _require_in_place(self) -> None:
        if self._file and not self._replaced and _identity(self.path) != self._file:
            with self._write_lock:
                self._replaced = self._replaced or self._rescue()
        if self._replaced:
            raise ReplacedGalleryError(self._replaced)

    def _rescue(self) -> str:
        """Save what was open, and empty its log, which would otherwise be replayed into the new file."""
        problem = f"{self.name} was replaced or removed while it was open"
        if not (self._anchor and self.path.exists()):
            return f"{problem}; put it back, and start again"
        saved = self._aside("replaced")
        try:
            saved.touch(mode=0o600)
            with contextlib.closing(sqlite3.connect(saved)) as copy:
                self._anchor.backup(copy)
            self._anchor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except (sqlite3.Error, OSError):
            return f"{problem}, and what it held could not be saved; start again"
        return f"{problem}; what it held is in {saved}, so restore that, delete it, and start again"

    def set_aside(self) -> Path:
        """Move a damaged gallery out of the way, with its log."""
        self.close()
        aside = self._aside("damaged")
        for suffix in "", "-wal", "-shm":
            with contextlib.suppress(FileNotFoundError):
                Path(f"{self.path}{suffix}").rename(f"{aside}{suffix}")
        return aside

    def _aside(self, why: str) -> Path:
        return Path(f"{self.path}.{why}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}")

    def list_erased(self, marks: Sequence[str]) -> None:
        try:
            self._erased.touch(mode=0o600)
            with self._erased.open("ab", buffering=0) as file:
                file.write("".join(f"\n{mark}" for mark in marks).encode())  # a torn line spoils no other
                os.fsync(file.fileno())
            sync_folder(self._erased.parent)
        except OSError as error:
            raise GalleryError(
                f"the people are erased, but {self._erased} can't be written: {cause(error)}; "
                "make a new backup, and delete the older ones"
            ) from None

    def erased(self) -> set[str] | None:
        try:
            return set(self._erased.read_text("latin-1").split())
        except FileNotFoundError:
            return None
        except OSError as error:
            raise GalleryError(f"cannot read {self._erased}: {cause(error)}; check its owner") from None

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
                while self._try_pragma(connection, pragma) != success:
                    if time.monotonic() > deadline:
                        raise GalleryError(f"another process keeps {self.name} busy; {advice}")
                    time.sleep(0.05)
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {LOCK_TIMEOUT * 1000:.0f}")

    def _begin(self, connection: Connection, write: bool, sync: bool) -> None:
        if write:
            connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if sync else 'NORMAL'}")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    def _is_damage(self, error: BaseException | None) -> bool:
        return _code(error) in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)

    def _try_pragma(self, connection: Connection, pragma: str) -> object:
        try:
            with self._writer():
                return connection.exec_driver_sql(pragma).scalar()
        except OperationalError as error:
            if _code(error.orig) != sqlite3.SQLITE_BUSY:
                raise
            return None

    def _advice(self, error: BaseException | None) -> str:
        return _ADVICE.get(_code(error), "restore a backup")


def uri(path: PurePath) -> str:
    """With no host in it, since SQLite refuses the one that `as_uri` makes of a Windows share."""
    text = path.as_posix()
    return "file://" + quote(os.fsencode(text if text.startswith("/") else f"/{text}"), safe="/:")


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
