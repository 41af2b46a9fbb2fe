"""Putting a backup's people back, without undoing what has been erased since."""

import bisect
import contextlib
from dataclasses import replace

from sqlalchemy import func, select

from biover.gallery import backup
from biover.gallery.database import Database
from biover.gallery.encrypted_store import EncryptedStore
from biover.gallery.enrolment import Enrolment
from biover.gallery.errors import DamagedGalleryError, GalleryError
from biover.gallery.records import Person, Records
from biover.gallery.results import Restored
from biover.gallery.schema import audit, entries, slots
from biover.gallery.sqlite import SQLite


def restore(source: Database, target: Database) -> Restored:
    with (
        contextlib.closing(source),
        contextlib.closing(target),
        EncryptedStore(source, None).records() as saved,
    ):
        store, damaged, marks = EncryptedStore(target, None), None, target.erased()
        try:
            if store.exists():
                with store.erasing() as live:
                    # An earlier restore may have been killed before it could erase them.
                    _erase_marked(live, marks or set())
                    return _merge(saved, live)
        except DamagedGalleryError:
            if not isinstance(target, SQLite):
                raise
            damaged = str(target.set_aside())
        backup.copy(saved.connection, target)
        with EncryptedStore(target, None).erasing() as live:
            _erase_marked(live, marks or set())
            return Restored(live.count(), None if marks is None else len(live.erased), damaged)


def _erase_marked(live: Records, marks: set[str]) -> None:
    for number in sorted({int(row) for mark in marks if (row := mark.partition("@")[0]).isdecimal()}):
        if live.mark(number) in marks:
            live.erase(number, "erase")


def _merge(saved: Records, live: Records) -> Restored:
    """In one transaction, so that a running service sees all of it or none."""
    if saved.fingerprint != live.fingerprint:
        raise GalleryError(
            f"the backup is of system {saved.system_name}; migrate a copy of it to {live.system_name} first"
        )
    if not (shared := _shared_events(saved, live)):
        raise GalleryError("the backup is of another gallery; restore it to a new place")
    # A slot is never used twice, so within the history that both share, a number is one enrolment.
    for number in (_vacant(saved) & _numbers_in(live, shared)) - _vacant(live):
        live.erase(number, "erase")
    gone, restored, erased = _vacant(live) & _numbers_in(saved, shared), 0, 0
    for person in (person for page in saved.pages() for person in page):
        if person.number in gone:
            erased += 1
        else:
            _put_back(person, saved, live)
            restored += 1
    live.log("restore")
    return Restored(restored, erased)


def _put_back(person: Person, saved: Records, live: Records) -> None:
    """Their photos come back. A later suspension or expiry stands, so that a restore lets nobody in."""
    entry = person.entry
    with contextlib.suppress(GalleryError):  # their record may be the damage that is being mended
        if current := live.find(entry.id):
            entry = replace(entry, expires=current.entry.expires, suspended=current.entry.suspended)
    live.put(
        live.number(entry.id), entry, Enrolment(saved.template(person), saved.crops(person), entry.digests)
    )


def _shared_events(first: Records, second: Records) -> int:
    """How many events the two audit trails begin with in common."""

    def differ(number: int) -> bool:
        query = select(audit.c.time).where(audit.c.number == number)
        time = first.connection.scalar(query)
        return time is None or time != second.connection.scalar(query)

    last = first.connection.scalar(select(func.max(audit.c.number))) or 0
    return bisect.bisect_left(range(1, last + 1), True, key=differ)


def _numbers_in(records: Records, events: int) -> set[int]:
    """The people who have a part in the first events."""
    return set(records.connection.scalars(select(audit.c.person).where(audit.c.number <= events).distinct()))


def _vacant(records: Records) -> set[int]:
    """The slots of people who were erased."""
    return set(records.connection.scalars(select(slots.c.number).except_(select(entries.c.number))))
