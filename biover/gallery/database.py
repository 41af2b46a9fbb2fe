"""What a gallery needs of a database. Whatever differs between the two kinds is in their own modules."""

import contextlib
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import sqlalchemy
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from biover.gallery import schema
from biover.gallery.errors import DamagedGalleryError, GalleryError

#: How many seconds a writer waits for its turn.
LOCK_TIMEOUT = 60


class Database(ABC):
    """Readers each see one moment. Writers take turns, and a commit is on the disk when it returns."""

    def __init__(self, name: str, engine: Engine) -> None:
        self.name = name  # safe to show
        self.engine = engine
        self._write_lock = threading.RLock()  # threads queue here, rather than poll the database's lock

    @contextlib.contextmanager
    def transaction(self, *, write: bool = False, sync: bool = True) -> Iterator[Connection]:
        """A commit without `sync` is quick, and outlives the process but perhaps not a power cut."""
        with self._writer() if write else contextlib.nullcontext(), self._connection() as connection:
            self._require_in_place()
            self._begin(connection, write, sync)
            yield connection
            connection.commit()
            if write:
                self._require_in_place()

    def _writer(self) -> contextlib.AbstractContextManager[object]:
        return self._write_lock

    def _require_in_place(self) -> None:  # noqa: B027 (only a file can be swapped)
        """Raise if what was opened is no longer what its name leads to."""

    @contextlib.contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except SQLAlchemyError as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            line = " ".join(str(cause).partition("\n")[0].split())
            kind = DamagedGalleryError if self._is_damage(cause) else GalleryError
            raise kind(f"cannot use the gallery {self.name}: {line}; {self._advice(cause)}") from None

    def _is_damage(self, error: BaseException | None) -> bool:
        return False

    def close(self) -> None:
        self.engine.dispose()

    def holds_gallery(self, connection: Connection) -> bool:
        return sqlalchemy.inspect(connection).has_table(schema.state.name)

    def list_erased(self, marks: Sequence[str]) -> None:  # noqa: B027 (a server has no place for them)
        """Keep the marks of erased people where they outlast the database."""

    def erased(self) -> set[str] | None:
        """Those marks, or None if there is no list."""
        return None

    @abstractmethod
    def exists(self) -> bool:
        """Whether a gallery has been made here."""

    @abstractmethod
    def prepare(self) -> None:
        """Get ready for a gallery to be made here."""

    @abstractmethod
    def rebuild_index(self, connection: Connection) -> None:
        """Leave no copy of an overwritten tag in the index."""

    @abstractmethod
    def empty_log(self) -> None:
        """Leave no old page in the write-ahead log."""

    @abstractmethod
    def _begin(self, connection: Connection, write: bool, sync: bool) -> None: ...

    @abstractmethod
    def _advice(self, error: BaseException | None) -> str: ...
