"""A database together with its key and its trained system, either of which another process may change."""

import contextlib
import dataclasses
import logging
import secrets
import threading
from collections.abc import Callable, Iterator

from sqlalchemy import Connection, select

from biover.errors import ConfigError
from biover.gallery import keys, schema
from biover.gallery.database import Database
from biover.gallery.errors import GalleryError
from biover.gallery.keys import Key
from biover.gallery.records import Person, Records
from biover.loading import load
from biover.system import System

_STATE = select(schema.state)

log = logging.getLogger(__name__)


class Vault:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._exists = False
        self._keys: dict[str, Key] = {}
        self._system: tuple[str, System] | None = None  # with its revision
        self._loading = threading.Lock()

    def exists(self) -> bool:
        if not self._exists and self.database.exists():
            self._upgrade()
            self._exists = True
        return self._exists

    @contextlib.contextmanager
    def records(self, *, write: bool = False, sync: bool = True) -> Iterator[Records]:
        if not self.exists():
            raise GalleryError(
                f"there is no gallery at {self.database.name}; check --gallery, or run `biover enrol` first"
            )
        with self.database.transaction(write=write, sync=sync) as connection:
            yield self._records(connection)

    @contextlib.contextmanager
    def writing(self, system: Callable[[], System]) -> Iterator[Records]:
        """`records` for writing, having made the gallery for `system()` in that transaction if need be."""
        if self.exists():
            with self.records(write=True) as records:
                yield records
            return
        with self._new_key(keys.CURRENT) as key:
            self.database.prepare()
            with self.database.transaction(write=True) as connection:
                if not self.database.holds_gallery(connection):
                    self._found(connection, key, system())
                yield self._records(connection)

    @contextlib.contextmanager
    def erasing(self) -> Iterator[Records]:
        """`records` for writing, after which nothing is left of what was overwritten."""
        with self.records(write=True) as records:
            yield records
            self.database.forget_tags(records.connection)
        self.database.empty_log()

    def system(self, records: Records) -> System:
        with self._loading:
            if not self._system or self._system[0] != records.revision:
                try:
                    self._system = records.revision, load(_saved_system(records))
                except ConfigError as error:
                    raise ConfigError(
                        f"cannot load the system of {self.database.name} ({error}); "
                        "`biover gallery migrate --config SYSTEM` moves it to another"
                    ) from None
            return self._system[1]

    def adopt(self, records: Records, system: System) -> Records:
        """Make `system` the gallery's."""
        state = {
            "system_name": system.name,
            "fingerprint": system.fingerprint,
            "revision": secrets.token_hex(8),
        }
        records = dataclasses.replace(records, **state)  # type: ignore[arg-type]
        records.connection.execute(schema.state.update().values(state))
        _save_system(records, system.to_bytes(), records.key)
        with self._loading:
            self._system = records.revision, system
        return records

    def rotate_key(self) -> None:
        with self._new_key(keys.NEXT) as key, self.records(write=True) as records:
            if key.name == records.key.name:
                raise GalleryError(f"the gallery already uses the key in {keys.NEXT}; put a new one there")
            for people in pages(records):
                records.rewrap(people, key)
            _save_system(records, _saved_system(records), key)
            records.connection.execute(schema.state.update().values(key_name=key.name))
            records.log("rotate-key")
            self._keys[key.name] = key
        self.database.empty_log()

    def _records(self, connection: Connection) -> Records:
        state = connection.execute(_STATE).one()
        if state.version != schema.version():
            schema.version_of(connection, self.database.name)
        if state.key_name not in self._keys:
            self._keys[state.key_name] = keys.find_key(state.key_name, self.database.name)
        return Records(
            connection, self._keys[state.key_name], state.system_name, state.fingerprint, state.revision
        )

    def _found(self, connection: Connection, key: Key, system: System) -> None:
        schema.metadata.create_all(connection, checkfirst=False)
        blank = dict.fromkeys(("system_name", "fingerprint", "revision"), "")
        connection.execute(schema.state.insert().values(version=schema.version(), key_name=key.name, **blank))
        self.adopt(self._records(connection), system)

    @contextlib.contextmanager
    def _new_key(self, variable: str) -> Iterator[Key]:
        """A key that is on the disk before any commit needs it, and is taken back if none came to."""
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
        elif (where := keys.whereabouts(key.name)) not in (keys.CURRENT, keys.NEXT):
            log.info("the gallery's key is in %s; keep a copy, since backups are useless without it", where)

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


def pages(records: Records, lacking: str | None = None) -> Iterator[list[Person]]:
    """Everyone, a few at a time."""
    after = 0
    while people := records.people(after, lacking=lacking):
        yield people
        after = people[-1].number


def _saved_system(records: Records) -> bytes:
    sealed = records.connection.execute(select(schema.system.c.sealed)).scalar_one()
    return records.key.open(sealed, f"system {records.fingerprint}")


def _save_system(records: Records, data: bytes, key: Key) -> None:
    # Sealed, so that whoever can write to the database can't loosen the threshold.
    records.connection.execute(schema.system.delete())
    records.connection.execute(
        schema.system.insert(), {"sealed": key.seal(data, f"system {records.fingerprint}")}
    )
