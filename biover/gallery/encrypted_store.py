"""A database together with its key and its trained system, either of which another process may change."""

import contextlib
import logging
from collections.abc import Iterator

from sqlalchemy import Connection, func, select

from biover.gallery import keys, schema
from biover.gallery.database import Database
from biover.gallery.errors import GalleryError, ReplacedGalleryError
from biover.gallery.keys import Key
from biover.gallery.records import Records
from biover.gallery.systems import Systems, reseal
from biover.verification.system import System

_LAST_EVENT = select(func.coalesce(func.max(schema.audit.c.number), 0))
_STATE = select(schema.state, _LAST_EVENT.scalar_subquery().label("last_event"))

log = logging.getLogger(__name__)


class EncryptedStore:
    """Opens each transaction as `Records`, under the key that the gallery has at that moment."""

    def __init__(self, database: Database, system: System | None) -> None:
        self.database = database
        self.systems = Systems(database.name, system)
        self._exists = False
        self._keys: dict[str, Key] = {}
        self._written = 0  # the last event that this process knows to be on the disk

    def exists(self) -> bool:
        if not self._exists and self.database.exists():
            self._upgrade()
            self._exists = True
        return self._exists

    @contextlib.contextmanager
    def records(self, *, write: bool = False, sync: bool = True) -> Iterator[Records]:
        if not self.exists():
            raise GalleryError(f"there is no gallery at {self.database.name}", code="no_gallery")
        written = self._written
        with self.database.transaction(write=write, sync=sync) as connection:
            yield self._records(connection, written)
            if write and sync:
                written = connection.execute(_LAST_EVENT).scalar_one()
        self._written = max(self._written, written)

    @contextlib.contextmanager
    def writing(self) -> Iterator[Records]:
        """`records` for writing, having made the gallery in that transaction if need be."""
        if self.exists():
            with self.records(write=True) as records:
                yield records
            return
        with self._new_key(keys.CURRENT) as key:
            self.database.prepare()
            with self.database.transaction(write=True) as connection:
                if not self.database.holds_gallery(connection):
                    self._create(connection, key)
                yield self._records(connection)
        if key.name in self._keys and (where := keys.key_location(key.name)) != keys.CURRENT:
            log.info("the gallery's key is in %s; keep a copy, since backups are useless without it", where)

    @contextlib.contextmanager
    def erasing(self) -> Iterator[Records]:
        """`records` for writing, after which nothing is left of what was overwritten."""
        with self.records(write=True) as records:
            yield records
            self.database.rebuild_index(records.connection)
        if records.erased:
            self.database.list_erased(records.erased)
        self.database.empty_log()

    def rotate_key(self) -> None:
        with self._new_key(keys.NEXT) as key, self.records(write=True) as records:
            if key.name == records.key.name:
                raise GalleryError(f"the gallery already uses the key in {keys.NEXT}; put a new one there")
            for people in records.pages():
                records.rewrap(people, key)
            reseal(records, key)
            records.connection.execute(schema.state.update().values(key_name=key.name))
            records.log("rotate-key")
            self._keys[key.name] = key
        self.database.empty_log()

    def _records(self, connection: Connection, written: int = 0) -> Records:
        state = connection.execute(_STATE).one()
        if state.last_event < written:
            raise ReplacedGalleryError(f"{self.database.name} has gone back to an earlier state; start again")
        if state.version != schema.version():
            schema.version_of(connection, self.database.name)  # raises if a newer biover has upgraded it
        if state.key_name not in self._keys:
            self._keys[state.key_name] = keys.find_key(state.key_name, self.database.name)
        return Records(
            connection, self._keys[state.key_name], state.system_name, state.fingerprint, state.revision
        )

    def _create(self, connection: Connection, key: Key) -> None:
        schema.metadata.create_all(connection, checkfirst=False)
        blank = dict.fromkeys(("system_name", "fingerprint", "revision"), "")
        connection.execute(schema.state.insert().values(version=schema.version(), key_name=key.name, **blank))
        self.systems.adopt(self._records(connection), self.systems.initial)

    @contextlib.contextmanager
    def _new_key(self, variable: str) -> Iterator[Key]:
        """A key that is on the disk before any commit needs it, and is deleted if no commit used it."""
        key = keys.make_key(variable)
        try:
            yield key
        except BaseException:
            # A commit that failed may yet have happened. So ask, and keep the key if there is no answer.
            with contextlib.suppress(GalleryError):
                if self._key_name() != key.name:
                    keys.discard_key(key)
            raise
        if key.name not in self._keys:  # another process made the gallery first
            keys.discard_key(key)

    def _key_name(self) -> str | None:
        if not self.exists():
            return None
        with self.database.transaction() as connection:
            return connection.scalar(select(schema.state.c.key_name))

    def _upgrade(self) -> None:
        with self.database.transaction() as connection:
            found = schema.version_of(connection, self.database.name)
        if found < schema.version():
            with self.database.transaction(write=True) as connection:
                schema.upgrade(connection, self.database.name)
