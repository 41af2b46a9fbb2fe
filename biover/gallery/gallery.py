"""Enrolled people, kept encrypted, with an audit trail."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from numpy.typing import ArrayLike

from biover.gallery import backup, keys, migration, rules
from biover.gallery.enrolment import Enrolment, check_photos, digest, find_portraits
from biover.gallery.entries import Entry, Event, check_expiry, clean_id, now
from biover.gallery.locations import Location, database_at
from biover.gallery.records import Records
from biover.gallery.rules import Existing
from biover.gallery.vault import Vault, pages
from biover.loading import load
from biover.media import Source
from biover.portrait import Portrait
from biover.system import System
from biover.template import Template
from biover.verdict import Verdict

Judge = Callable[[System, Template, Portrait | None], Verdict]


@dataclass(frozen=True, eq=False)
class Enrolled:
    entry: Entry
    created: bool  # False if the id existed
    portraits: tuple[Portrait, ...] = ()  # those of this call, with their checks


class Gallery:
    """Make one with `Gallery.open`. Threads may share it, and processes may each open the same one."""

    def __init__(self, vault: Vault, system: System | None) -> None:
        self._vault, self._chosen = vault, system

    @classmethod
    def open(
        cls, location: Location | None = None, system: System | None = None, *, create: bool = False
    ) -> Self:
        """Open a file or a `postgresql://` URL; by default `BIOVER_GALLERY`, or else the user's own gallery.

        With `create` it need not exist, and is made by the first enrolment that succeeds.
        `system` is used in place of the gallery's own, and must have the same fingerprint.
        """
        gallery = cls(Vault(database_at(location)), system)
        try:
            if not create or gallery._vault.exists():
                with gallery._vault.records() as records:
                    if system:
                        rules.check_system(gallery.name, records, system.name, system.fingerprint)
        except BaseException:
            gallery.close()
            raise
        return gallery

    @property
    def name(self) -> str:
        """The path, or the URL without its password."""
        return self._vault.database.name

    @property
    def system(self) -> System:
        """The system that enrols and verifies here now. Ask each time, since a migration changes it."""
        if not self._vault.exists():
            return self._chosen or self._default
        with self._vault.records() as records:
            return self._system(records)

    @property
    def key_location(self) -> str:
        """The file or environment variable that holds the key."""
        with self._vault.records() as records:
            return keys.whereabouts(records.key.name)

    def describe(self) -> dict[str, Any]:
        """The gallery's own system, size and key, as plain data."""
        with self._vault.records() as records:
            system = {"system": records.system_name, "fingerprint": records.fingerprint}
            return {
                "gallery": self.name,
                **system,
                "subjects": records.count(),
                "key": keys.whereabouts(records.key.name),
            }

    def enrol(
        self,
        id: str,
        *photos: Source | Portrait,
        existing: Existing = "refuse",
        expires: datetime | None = None,
        keep_portrait: bool = True,
        eyes: ArrayLike | None = None,
        face: int | None = None,
    ) -> Enrolled:
        """Enrol photos of one person. If one has no usable face, raise `AcquisitionError`."""
        id = clean_id(id)
        check_photos(len(photos), eyes)
        check_expiry(expires)
        rules.check_existing(id, id in self, existing)
        system = self.system
        portraits = find_portraits(system, photos, eyes, face)
        enrolment = Enrolment.of(system, portraits, [digest(photo) for photo in photos], keep_portrait)
        if existing == "add":
            with self._vault.records() as records:
                earlier = records.template(rules.current(records, id))
            rules.warn_of_strangers(system, earlier, portraits)
        elif len(portraits) > 1:
            rules.warn_of_strangers(system, system.enrol(portraits[0]), portraits[1:])
        stored = self.store(id, enrolment, existing=existing, expires=expires)
        return Enrolled(stored.entry, stored.created, portraits)

    def store(
        self, id: str, enrolment: Enrolment, *, existing: Existing = "refuse", expires: datetime | None = None
    ) -> Enrolled:
        """The second half of `enrol`, for a template that is already made. It is on the disk on return."""
        id, template = clean_id(id), enrolment.template
        check_expiry(expires)
        with self._vault.writing(lambda: self._chosen or self._default) as records:
            rules.check_system(self.name, records, template.system, template.fingerprint)
            number = records.number(id)
            rules.check_existing(id, number is not None, existing)
            if existing == "add":
                person = rules.current(records, id)
                earlier = Enrolment(records.template(person), records.crops(person), person.entry.digests)
                enrolment, expires = earlier.join(enrolment), expires or person.entry.expires
            entry = Entry(id, now(), expires, enrolment.digests, len(enrolment.crops))
            records.log("enrol" if number is None else existing, records.put(number, entry, enrolment))
        return Enrolled(entry, number is None)

    def verify(self, id: str, *probes: Source, **options: Any) -> Verdict:
        """Check the claim to be `id`, and record the verdict. The options are those of `System.verify`."""
        return self.check(id, lambda system, template, _: system.verify(template, *probes, **options))

    def check(self, id: str, judge: Judge, *, portrait: bool = False) -> Verdict:
        """`verify` by way of `judge(system, template, portrait)`, with the portrait if asked for and kept."""
        id = self._known(id)
        with self._vault.records() as records:
            person, system = rules.current(records, id), self._system(records)
            template, crops = records.template(person), records.crops(person) if portrait else ()
        verdict = judge(system, template, crops[0].as_enrolled(system) if crops else None)
        with self._vault.records(write=True, sync=False) as records:
            # Whoever was erased meanwhile gets no verdict, and no new trace.
            number = rules.number_of(records, id)
            facts = {"target_fmr": verdict.target_fmr, "fingerprint": verdict.fingerprint}
            records.log("verify", number, outcome=verdict.outcome.value, **facts)
        return verdict

    def get(self, id: str) -> Entry | None:
        """The entry under an id, even if it has expired."""
        id = clean_id(id)
        if not self._vault.exists():
            return None
        with self._vault.records() as records:
            person = records.find(id)
        return person.entry if person else None

    def __contains__(self, id: str) -> bool:
        id = clean_id(id)
        if not self._vault.exists():
            return False
        with self._vault.records() as records:
            return records.number(id) is not None

    def entries(self) -> list[Entry]:
        """Everyone, by id."""
        if not self._vault.exists():
            return []
        with self._vault.records() as records:
            found = [person.entry for people in pages(records) for person in people]
        return sorted(found, key=lambda entry: entry.id)

    def audit(self, id: str | None = None) -> Iterator[Event]:
        """The audit trail, or one person's part of it, oldest first."""
        id, after = None if id is None else self._known(id), 0
        while self._vault.exists():
            with self._vault.records() as records:
                events = records.events(after, None if id is None else rules.number_of(records, id))
            if not events:
                return
            yield from events.values()
            after = max(events)

    def erase(self, *ids: str) -> list[str]:
        """Erase these people for good, and return their ids. If one is unknown, nobody is erased."""
        known = sorted({self._known(id) for id in ids})
        with self._vault.erasing() as records:
            for id in known:
                records.erase(rules.number_of(records, id), "erase")
        return known

    def purge(self) -> list[str]:
        """Erase everyone whose enrolment has expired, and return their ids."""
        expired, erased = [entry.id for entry in self.entries() if entry.expired], []
        with self._vault.erasing() as records:
            for person in map(records.find, expired):
                if person and person.entry.expired:  # and was not renewed meanwhile
                    records.erase(person.number, "expire")
                    erased.append(person.entry.id)
        return erased

    def migrate(self, system: System) -> None:
        """Move everyone to another system from their stored portraits, all or nothing."""
        migration.migrate(self._vault, system)
        self._chosen = None

    def rotate_key(self) -> None:
        """Change to a new key: a new file, or `BIOVER_NEW_KEY` where the key is in `BIOVER_KEY`."""
        self._vault.rotate_key()

    def backup(self, target: Location) -> str:
        """Copy the gallery, still encrypted, to a new file or an empty database, and return its name."""
        database = database_at(target)
        with self._vault.records() as records:
            backup.copy(records.connection, database)
        return database.name

    def close(self) -> None:
        self._vault.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @functools.cached_property
    def _default(self) -> System:
        return load()

    def _system(self, records: Records) -> System:
        if not self._chosen:
            return self._vault.system(records)
        rules.check_system(self.name, records, self._chosen.name, self._chosen.fingerprint)
        return self._chosen

    def _known(self, id: str) -> str:
        id = clean_id(id)
        if not self._vault.exists():
            raise rules.unknown(id)
        return id
