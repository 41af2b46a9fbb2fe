"""The trained system that a gallery keeps, and the one that a caller may choose in its place."""

import functools
import secrets
import threading

from sqlalchemy import select

from biover.errors import ConfigError, TemplateError
from biover.gallery import schema
from biover.gallery.keys import Key
from biover.gallery.records import Records
from biover.loading.system_file import SystemFile
from biover.loading.systems import load
from biover.verification.system import System


class Systems:
    """Loads the stored system once, and again whenever any process has migrated the gallery."""

    def __init__(self, gallery: str, chosen: System | None) -> None:
        self.gallery, self.chosen = gallery, chosen
        self._loaded: tuple[str, System] | None = None  # with its revision
        self._lock = threading.Lock()

    @functools.cached_property
    def initial(self) -> System:
        """The system of a gallery that is yet to be made."""
        return self.chosen or load()

    def current(self, records: Records) -> System:
        if self.chosen:
            self.require(records, self.chosen.name, self.chosen.fingerprint)
            return self.chosen
        with self._lock:
            if not self._loaded or self._loaded[0] != records.revision:
                self._loaded = records.revision, self._load(records)
            return self._loaded[1]

    def require(self, records: Records, name: str, fingerprint: str) -> None:
        if fingerprint != records.fingerprint:
            raise TemplateError(
                f"{self.gallery} holds templates of system {records.system_name} ({records.fingerprint}), "
                f"not {name} ({fingerprint}); leave out --config, or run `biover gallery migrate`"
            )

    def adopt(self, records: Records, system: System) -> Records:
        """Make `system` the gallery's, and return the records as they are under it."""
        revision = secrets.token_hex(8)
        state = {"system_name": system.name, "fingerprint": system.fingerprint, "revision": revision}
        records.connection.execute(schema.state.update().values(state))
        records = Records(records.connection, records.key, system.name, system.fingerprint, revision)
        _write(records, system.to_bytes(), records.key)
        with self._lock:
            self._loaded = revision, system
        return records

    def _load(self, records: Records) -> System:
        try:
            return load(_read(records))
        except ConfigError as error:
            raise ConfigError(
                f"cannot load the system of {self.gallery} ({error}); "
                "`biover gallery migrate --config SYSTEM` moves it to another"
            ) from None


def stored_target(records: Records) -> float:
    """Read without building the system, whose plugins may be gone."""
    return SystemFile.read(_read(records)).header["config"]["decide"]["fmr"]


def reseal(records: Records, key: Key) -> None:
    """Put the stored system under another key."""
    _write(records, _read(records), key)


def _read(records: Records) -> bytes:
    sealed = records.connection.execute(select(schema.system.c.sealed)).scalar_one()
    return records.key.open(sealed, f"system {records.fingerprint}")


def _write(records: Records, data: bytes, key: Key) -> None:
    # Sealed, so that whoever can write to the database can't loosen the threshold.
    sealed = key.seal(data, f"system {records.fingerprint}")
    records.connection.execute(schema.system.delete())
    records.connection.execute(schema.system.insert(), {"sealed": sealed})
