"""Enrolled people, kept encrypted, with an audit trail."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from itertools import chain, islice
from typing import Any, Self, Unpack

from numpy.typing import ArrayLike

from biover.errors import CameraError, InputError
from biover.gallery import backup, entries, keys, migration, restoring, rules
from biover.gallery.encrypted_store import EncryptedStore
from biover.gallery.enrolment import Enrolment, check_photos, find_mismatches, find_portraits
from biover.gallery.entries import Entry, Event, Expiry, clean_id, folded, future_expiry, now
from biover.gallery.errors import GalleryError, NoPortraitError, UnknownIdError
from biover.gallery.locations import Location, database_at
from biover.gallery.records import PAGE, Records
from biover.gallery.results import Enrolled, Reference, Restored
from biover.gallery.rules import Existing
from biover.gallery.systems import stored_target
from biover.media import Source
from biover.types.portrait import Portrait
from biover.types.verdict import Verdict
from biover.verification.choice import judge_person
from biover.verification.selection import ClaimOptions
from biover.verification.sources import Probe, camera_name
from biover.verification.system import Case, System

_RECORDED = ("code", "fmr", "target_fmr", "fingerprint", "calibration")  # of a verdict

log = logging.getLogger(__name__)


class Gallery:
    """Make one with `Gallery.open`. Threads may share it, and processes may each open the same one."""

    def __init__(self, store: EncryptedStore) -> None:
        self._store, self._systems = store, store.systems

    @classmethod
    def open(
        cls, location: Location | None = None, system: System | None = None, *, create: bool = False
    ) -> Self:
        """Open a file or a `postgresql://` URL; by default `BIOVER_GALLERY`, or else the user's own gallery.

        With `create` it need not exist, and is made by the first enrolment that succeeds.
        `system` is used in place of the gallery's own, and must have the same fingerprint.
        """
        store = EncryptedStore(database_at(location), system)
        try:
            if not create or store.exists():
                with store.records() as records:  # which fails here and now if the key is missing
                    if system:
                        store.systems.require(records, system.name, system.fingerprint)
        except BaseException:
            store.database.close()
            raise
        return cls(store)

    @property
    def name(self) -> str:
        """The path, or the URL without its password."""
        return self._store.database.name

    @property
    def system(self) -> System:
        """The system that enrols and verifies here now. Ask each time, since a migration changes it."""
        if not self._store.exists():
            return self._systems.initial
        with self._store.records() as records:
            return self._systems.current(records)

    @property
    def key_location(self) -> str:
        """The file or environment variable that holds the key."""
        with self._store.records() as records:
            return keys.key_location(records.key.name)

    def create(self) -> None:
        """Make the gallery and its key now, if they are not there, and not at the first enrolment."""
        if not self._store.exists():
            with self._store.writing():
                pass

    def check(self) -> None:
        """Raise `GalleryError` unless the gallery exists, and can be read with its key and system."""
        with self._store.records() as records:
            self._systems.current(records)

    def describe(self) -> dict[str, Any]:
        """The gallery's own system, size and key, as plain data."""
        with self._store.records() as records:
            return {
                "gallery": self.name,
                "system": records.system_name,
                "fingerprint": records.fingerprint,
                "subjects": records.count(),
                "key": keys.key_location(records.key.name),
            }

    def enrol(
        self,
        id: str,
        *photos: "Source | Portrait",
        existing: Existing = "refuse",
        expires: Expiry = None,
        keep_portrait: bool = True,
        eyes: ArrayLike | None = None,
        face: int | None = None,
        force: bool = False,
    ) -> Enrolled:
        """Enrol photos of one person. If one has no usable face, raise `AcquisitionError`.

        One that is clearly of someone else than the id's others raises `InputError`, unless `force`.
        """
        id, expires = clean_id(id), future_expiry(expires)
        check_photos(len(photos), eyes)
        rules.check_existing(id, id in self, existing)
        system = self.system
        earlier = self.reference(id).template if existing == "add" else None
        portraits = find_portraits(system, photos, eyes, face)
        mismatched = find_mismatches(system, portraits, earlier, force)
        enrolment = Enrolment.of(system, portraits, photos, keep_portrait)
        stored = self.store(id, enrolment, existing=existing, expires=expires)
        for index in mismatched:
            log.warning(
                "photo %d does not match the id's others; if it is someone else, replace the enrolment",
                index + 1,
            )
        return replace(stored, portraits=portraits, mismatched=tuple(mismatched))

    def store(
        self, id: str, enrolment: Enrolment, *, existing: Existing = "refuse", expires: Expiry = None
    ) -> Enrolled:
        """The second half of `enrol`, for a template that is already made. It is on the disk on return."""
        id, expires, template = clean_id(id), future_expiry(expires), enrolment.template
        with self._store.writing() as records:
            self._systems.require(records, template.system, template.fingerprint)
            number = records.number(id)
            rules.check_existing(id, number is not None, existing)
            before = None if number is None else _entry_unless_damaged(records, id)
            if existing == "add":
                person = rules.current(records, id)
                if (
                    all(enrolment.digests)
                    and set(enrolment.digests) <= set(person.entry.digests)
                    and not expires
                ):
                    return Enrolled(person.entry, False)
                earlier = Enrolment(records.template(person), records.crops(person), person.entry.digests)
                enrolment = earlier.join(enrolment)
            expires, suspended = rules.kept_expiry(before, expires), bool(before and before.suspended)
            entry = Entry(id, now(), expires, enrolment.digests, len(enrolment.crops), suspended)
            records.log("enrol" if number is None else existing, records.put(number, entry, enrolment))
        return Enrolled(entry, number is None)

    def renew(self, id: str, expires: Expiry) -> Entry:
        """Give a person a new expiry, or "never", without their photo. They may have expired already."""
        if expires is None:
            raise InputError("a renewal needs an expiry, such as 90d, 2035-01-31 or never")
        return self._amend(id, "renew", expires=rules.kept_expiry(None, future_expiry(expires)))

    def suspend(self, id: str) -> Entry:
        """Refuse a person's claims until `resume`, and keep their data."""
        return self._amend(id, "suspend", suspended=True)

    def resume(self, id: str) -> Entry:
        return self._amend(id, "resume", suspended=False)

    def _amend(self, id: str, action: str, **changes: Any) -> Entry:
        id = self._known(id)
        with self._store.records(write=True) as records:
            if not (person := records.find(id)):
                raise rules.unknown(id)
            entry = replace(person.entry, **changes)
            records.put_entry(person, entry)
            records.log(action, person.number)
        return entry

    def verify(self, id: str, *probes: Probe, **options: Unpack[ClaimOptions]) -> Verdict:
        """Check the claim to be `id`, and record the verdict. The options are those of `System.verify`."""
        return self.examine(id, *probes, portrait=False, **options).verdict

    def examine(
        self,
        id: str,
        *probes: Probe,
        portrait: bool = True,
        caller: str | None = None,
        person: int | None = None,
        **options: Unpack[ClaimOptions],
    ) -> Case:
        """`verify`, giving the capture too and, unless `portrait` is false, the stored portrait.

        `caller` names whoever asks in the audit trail. `person` judges only that one of `seen`, from 1.
        """
        origin = {"caller": caller, "camera": camera_name(probes)}
        try:
            reference = self.reference(id, portrait=portrait)
            case = reference.system.examine(reference.template, *probes, **options)
        except (UnknownIdError, CameraError) as error:
            self._record_failure(id, error.code, origin)
            raise
        if person is not None:
            case = judge_person(case, reference.template, person, options.get("fmr"))
        self.record(reference, case.verdict, **origin)
        return replace(case, portrait=reference.portrait)

    def _record_failure(self, id: str, code: str, origin: Mapping[str, str | None]) -> None:
        """An unknown id is not kept: it may be that of someone who was erased."""
        if self._store.exists():
            with self._store.records(write=True, sync=False) as records:
                records.log("verify", records.number(clean_id(id)), outcome="error", code=code, **origin)

    def reference(self, id: str, *, portrait: bool = False) -> Reference:
        """The first step of `verify`. It has the first stored portrait, if that is asked for and was kept."""
        id = self._known(id)
        with self._store.records() as records:
            person, system = rules.current(records, id), self._systems.current(records)
            template, crops = records.template(person), records.crops(person) if portrait else ()
        return Reference(id, system, template, crops[0].as_enrolled(system) if crops else None, person.number)

    def record(
        self, reference: Reference, verdict: Verdict, *, caller: str | None = None, camera: str | None = None
    ) -> None:
        """The last step of `verify`. Raises `UnknownIdError` if the person was erased meanwhile."""
        with self._store.records(write=True, sync=False) as records:
            if records.number(reference.id) != reference.row:
                raise rules.unknown(reference.id)
            facts = {name: getattr(verdict, name) for name in _RECORDED}
            records.log(
                "verify", reference.row, outcome=verdict.outcome.value, caller=caller, camera=camera, **facts
            )

    def get(self, id: str) -> Entry | None:
        """The entry under an id, even if it has expired."""
        id = clean_id(id)
        if not self._store.exists():
            return None
        with self._store.records() as records:
            person = records.find(id)
        return person.entry if person else None

    def portrait(self, id: str, *, caller: str | None = None) -> bytes:
        """A person's first stored portrait as a JPEG, even if they have expired. The audit trail notes it."""
        id = self._known(id)
        with self._store.records(write=True, sync=False) as records:
            if not (person := records.find(id)):
                raise rules.unknown(id)
            if not (crops := records.crops(person)):
                raise NoPortraitError(f"no portrait of {id!r} was kept")
            records.log("view", person.number, caller=caller)
        return crops[0].jpeg

    def __contains__(self, id: str) -> bool:
        id = clean_id(id)
        if not self._store.exists():
            return False
        with self._store.records() as records:
            return records.number(id) is not None

    def entries(self) -> list[Entry]:
        """Everyone, by id."""
        if not self._store.exists():
            return []
        with self._store.records() as records:
            found = [person.entry for people in records.pages() for person in people]
        return sorted(found, key=lambda entry: entry.id)

    def page(self, after: int, limit: int, find: str = "") -> dict[int, Entry]:
        """The next people in the order of enrolment, each by the number to pass as `after`.

        With `find`, only those whose id holds it, in any case. Ids are encrypted, so that reads them all.
        """
        if not self._store.exists():
            return {}
        with self._store.records() as records:
            everyone = chain.from_iterable(records.pages(after=after, count=None if find else limit))
            found = (person for person in everyone if folded(find) in folded(person.entry.id))
            return {person.number: person.entry for person in islice(found, limit)}

    def audit_page(self, after: int, limit: int, id: str | None = None) -> dict[int, Event]:
        """The next events, each by the number to pass as `after`."""
        id = None if id is None else self._known(id)
        if not self._store.exists():
            return {}
        with self._store.records() as records:
            return records.events(after, None if id is None else rules.number_of(records, id), limit)

    def audit(self, id: str | None = None) -> Iterator[Event]:
        """The audit trail, or one person's part of it, oldest first."""
        after = 0
        while events := self.audit_page(after, PAGE, id):
            yield from events.values()
            after = max(events)

    def erase(self, *ids: str) -> list[str]:
        """Erase these people for good, and return their ids. If one is unknown, nobody is erased."""
        known = sorted({self._known(id) for id in ids})
        with self._store.erasing() as records:
            for id in known:
                records.erase(rules.number_of(records, id), "erase")
        return known

    def purge(self, grace: timedelta = timedelta(0)) -> list[str]:
        """Erase everyone whose enrolment expired at least `grace` ago, and return their ids."""

        def due(entry: Entry) -> bool:
            return entry.expires is not None and entry.expired and entry.expires + grace <= entries.now()

        expired, erased = [entry.id for entry in self.entries() if due(entry)], []
        with self._store.erasing() as records:
            for person in map(records.find, expired):
                if person and due(person.entry):  # and was not renewed meanwhile
                    records.erase(person.number, "expire")
                    erased.append(person.entry.id)
        return erased

    def migrate(self, system: System, *, fmr: float | None = None) -> float:
        """Move everyone to another system from their stored portraits, all or nothing.

        It returns the target FMR, which is `fmr`, or else the stricter of the gallery's and the system's.
        """
        with self._store.records() as records:
            target = min(system.target_fmr, stored_target(records)) if fmr is None else fmr
        system.decide([], [], fmr=target)  # raises if the system can't keep that target
        migration.migrate(self._store, replace(system, target_fmr=target))
        return target

    def rotate_key(self) -> None:
        """Change to a new key file, or from `BIOVER_KEY` to `BIOVER_NEW_KEY`. See `key_location`."""
        self._store.rotate_key()

    def backup(self, target: Location) -> str:
        """Copy the gallery, still encrypted, to a new file or an empty database, and return its name."""
        database = database_at(target)
        with self._store.records() as records:
            backup.copy(records.connection, database)
        return database.name

    @staticmethod
    def restore(backup: Location, location: Location | None = None) -> Restored:
        """Put a backup's people back, beside any running service. Later erasures and enrolments stand."""
        return restoring.restore(database_at(backup), database_at(location))

    def close(self) -> None:
        self._store.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _known(self, id: str) -> str:
        id = clean_id(id)
        if not self._store.exists():
            raise rules.unknown(id)
        return id


def _entry_unless_damaged(records: Records, id: str) -> Entry | None:
    """Replacing is how a damaged record is mended."""
    try:
        return person.entry if (person := records.find(id)) else None
    except GalleryError:
        return None
