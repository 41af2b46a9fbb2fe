"""A gallery's rows, encrypted on the way in and checked on the way out, within one transaction."""

import secrets
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import BigInteger, Connection, Row, Select, Table, bindparam, func, select

from biover.gallery.crops import Crop, pack_crops, unpack_crops
from biover.gallery.enrolment import Enrolment
from biover.gallery.entries import Entry, Event
from biover.gallery.keys import Key
from biover.gallery.schema import audit, entries, portraits, slots, templates
from biover.toolkit.cancellation import stop_if_asked
from biover.types.template import Template

PAGE = 500

# Built once, since building a statement costs more than running it.
_WHO = bindparam("who", type_=BigInteger)
_PEOPLE = select(slots, entries.c.sealed).join(entries, entries.c.number == slots.c.number)
_FIND = _PEOPLE.where(slots.c.tag == bindparam("tag"))
_NUMBER = select(slots.c.number).where(slots.c.tag == bindparam("tag"))
_LAST_SLOT = select(func.coalesce(func.max(slots.c.number), 0))
_OVERWRITE = slots.update().where(slots.c.number == _WHO)
_TEMPLATE = select(templates.c.sealed).where(
    templates.c.number == _WHO, templates.c.fingerprint == bindparam("fingerprint")
)
_PORTRAITS = select(portraits.c.sealed).where(portraits.c.number == _WHO)
_DELETE = [table.delete().where(table.c.number == _WHO) for table in (entries, templates, portraits)]
_INSERT = {table: table.insert() for table in (slots, entries, templates, portraits)}
_UNLINK = audit.update().where(audit.c.person == _WHO).values(person=None)
_FIRST_TIME = select(audit.c.time).where(audit.c.person == _WHO).order_by(audit.c.number).limit(1)
_NEXT_EVENT = select(func.coalesce(func.max(audit.c.number), 0) + 1).scalar_subquery()
_LOG = audit.insert().values(number=_NEXT_EVENT).inline()


@dataclass(frozen=True, eq=False)
class Person:
    number: int
    key: Key  # their own, made anew whenever their photos change
    entry: Entry


@dataclass(frozen=True)
class Records:
    connection: Connection
    key: Key
    system_name: str
    fingerprint: str
    revision: str
    erased: list[str] = field(default_factory=list)  # the `mark` of each person erased in this transaction

    def count(self) -> int:
        return self.connection.execute(select(func.count()).select_from(entries)).scalar_one()

    def number(self, id: str) -> int | None:
        """A person's row, found without decrypting it, so that even a damaged one can be erased."""
        return self.connection.scalar(_NUMBER, {"tag": self.key.tag(id)})

    def find(self, id: str) -> Person | None:
        row = self.connection.execute(_FIND, {"tag": self.key.tag(id)}).first()
        return None if row is None else self._person(row)

    def people(self, after: int, *, lacking: str | None = None, count: int) -> list[Person]:
        """The next people by number; with `lacking`, those without a template of that fingerprint."""
        query = _PEOPLE.where(slots.c.number > after).order_by(slots.c.number).limit(count)
        if lacking:
            theirs = templates.c.number == slots.c.number, templates.c.fingerprint == lacking
            query = query.where(~select(templates.c.number).where(*theirs).exists())
        return [self._person(row) for row in self.connection.execute(query).all()]

    def pages(
        self, lacking: str | None = None, *, after: int = 0, count: int | None = None
    ) -> Iterator[list[Person]]:
        """All of `people`, a page at a time."""
        while people := self.people(after, lacking=lacking, count=count or PAGE):
            stop_if_asked()
            yield people
            after = people[-1].number

    def template(self, person: Person) -> Template:
        sealed = self.connection.scalar(_TEMPLATE, {"who": person.number, "fingerprint": self.fingerprint})
        return Template.from_bytes(person.key.open(sealed or b"", f"template of {person.entry.id}"))

    def crops(self, person: Person) -> tuple[Crop, ...]:
        if not person.entry.portraits:
            return ()
        sealed = self.connection.scalar(_PORTRAITS, {"who": person.number})
        return unpack_crops(person.key.open(sealed or b"", f"portrait of {person.entry.id}"))

    def put(self, number: int | None, entry: Entry, enrolment: Enrolment) -> int:
        """Write a person under a new key of their own, over the row `number` if there is one."""
        if number is None:
            number = self.connection.execute(_LAST_SLOT).scalar_one() + 1
            rows = self.rows(number, entry, enrolment)
        else:
            rows = self.rows(number, entry, enrolment)
            self._clear(number, rows.pop(slots))
        for table, row in rows.items():
            self.connection.execute(_INSERT[table], row)
        return number

    def rows(self, number: int, entry: Entry, enrolment: Enrolment) -> dict[Table, dict[str, Any]]:
        """A person's row for each table, sealed under a new key."""
        person = Person(number, Key.random(), entry)
        rows = {
            slots: {"number": number, **_slot(self.key, entry.id, person.key)},
            entries: {"number": number, "sealed": person.key.seal(entry.to_bytes(), "entry")},
            templates: _template_row(person, enrolment.template),
        }
        if enrolment.crops:
            sealed = person.key.seal(pack_crops(enrolment.crops), f"portrait of {entry.id}")
            rows[portraits] = {"number": number, "sealed": sealed}
        return rows

    def put_entry(self, person: Person, entry: Entry) -> None:
        sealed = person.key.seal(entry.to_bytes(), "entry")
        self.connection.execute(
            entries.update().where(entries.c.number == person.number).values(sealed=sealed)
        )

    def put_template(self, person: Person, template: Template) -> None:
        self.connection.execute(_INSERT[templates], _template_row(person, template))

    def drop_templates(self) -> None:
        """Delete the templates of every system but the gallery's."""
        self.connection.execute(templates.delete().where(templates.c.fingerprint != self.fingerprint))

    def mark(self, number: int) -> str:
        """A person's row and the time of their first event. It finds them in any backup, and names nobody."""
        time = self.connection.scalar(_FIRST_TIME, {"who": number})
        return f"{number}@{time}" if time else ""

    def erase(self, number: int, action: str) -> None:
        self.erased.append(self.mark(number))
        # Noise of the same size, so that the row is overwritten where it lies.
        self._clear(number, _slot(Key.random(), secrets.token_hex(), Key.random()))
        self.connection.execute(_UNLINK, {"who": number})
        self.log(action)

    def rewrap(self, people: Sequence[Person], key: Key) -> None:
        """Put these people's own keys under another gallery key."""
        rows = [{"who": person.number, **_slot(key, person.entry.id, person.key)} for person in people]
        self.connection.execute(_OVERWRITE, rows)

    def log(self, action: str, person: int | None = None, **verdict: object) -> None:
        event = {"time": time.time(), "action": action, "person": person, "fingerprint": self.fingerprint}
        self.connection.execute(_LOG, event | verdict)

    def events(self, after: int, person: int | None, count: int) -> dict[int, Event]:
        """The next events, by their number."""
        query: Select[Any] = (
            select(audit, slots.c.tag, slots.c.wrapped_key, entries.c.sealed)
            .outerjoin(slots, slots.c.number == audit.c.person)
            .outerjoin(entries, entries.c.number == audit.c.person)
            .where(audit.c.number > after, *([] if person is None else [audit.c.person == person]))
        )
        rows = self.connection.execute(query.order_by(audit.c.number).limit(count)).all()
        return {row.number: self._event(row) for row in rows}

    def _event(self, row: Row[Any]) -> Event:
        id = self._person(row).entry.id if row.sealed else None
        moment = datetime.fromtimestamp(row.time, UTC)
        facts = {name: getattr(row, name) for name in Event.__match_args__ if name not in ("time", "id")}
        return Event(time=moment, id=id, **facts)

    def _person(self, row: Row[Any]) -> Person:
        key = Key(self.key.open(row.wrapped_key, f"key for tag {row.tag.hex()}"))
        return Person(row.number, key, Entry.from_bytes(key.open(row.sealed, "entry")))

    def _clear(self, number: int, slot: dict[str, Any]) -> None:
        # Setting the number too would make SQLite move the row.
        self.connection.execute(
            _OVERWRITE, {"who": number, "tag": slot["tag"], "wrapped_key": slot["wrapped_key"]}
        )
        for statement in _DELETE:
            self.connection.execute(statement, {"who": number})


def _template_row(person: Person, template: Template) -> dict[str, Any]:
    sealed = person.key.seal(template.to_bytes(), f"template of {person.entry.id}")
    return {"number": person.number, "fingerprint": template.fingerprint, "sealed": sealed}


def _slot(gallery_key: Key, id: str, own_key: Key) -> dict[str, bytes]:
    tag = gallery_key.tag(id)
    return {"tag": tag, "wrapped_key": gallery_key.seal(own_key.secret, f"key for tag {tag.hex()}")}
