"""A gallery that several machines share."""

import sqlalchemy
from sqlalchemy import URL, Connection
from sqlalchemy.exc import ArgumentError

from biover.extras import require_extra
from biover.gallery.database import LOCK_TIMEOUT, Database
from biover.gallery.errors import GalleryError

_WRITERS_LOCK = int.from_bytes(b"biover")


class PostgreSQL(Database):
    def __init__(self, text: str) -> None:
        url = _parse(text)
        require_extra("postgresql")
        engine = sqlalchemy.create_engine(
            url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query}),
            pool_pre_ping=True,
            pool_timeout=LOCK_TIMEOUT,
            hide_parameters=True,
        )
        name = URL.create("postgresql", url.username, None, url.host, url.port, url.database)
        super().__init__(str(name), engine)

    def exists(self) -> bool:
        with self.transaction() as connection:
            return self.holds_gallery(connection)

    def prepare(self) -> None:
        """The database is its administrator's to make."""

    def rebuild_index(self, connection: Connection) -> None:
        """Dead rows are out of a client's reach. docs/guide/privacy.md says how to make them unreadable."""

    def empty_log(self) -> None:
        """The server's log is out of a client's reach too."""

    def _begin(self, connection: Connection, write: bool, sync: bool) -> None:
        if not write:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            return
        statements = [
            # A writer must see what was committed while it waited, whatever the server's default level.
            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED",
            f"SET LOCAL lock_timeout = {LOCK_TIMEOUT * 1000:.0f}",
            *([] if sync else ["SET LOCAL synchronous_commit = off"]),
            f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})",
        ]
        connection.exec_driver_sql("; ".join(statements))

    def _advice(self, error: BaseException | None) -> str:
        return "check the URL, the password and the server"


def _parse(text: str) -> URL:
    """Refuse, without repeating it, a URL in which part of the password could pass for something else."""
    try:
        url = sqlalchemy.make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url is None or (url.password and "@" in text.partition(":")[2].split(":", 1)[1].partition("@")[2]):
        raise GalleryError(
            "cannot read the gallery's URL; write postgresql://user:password@host:port/database, "
            "with any @ in the password as %40"
        )
    return url
