"""What may be done under an id."""

from datetime import datetime
from typing import Literal, get_args

from biover.errors import InputError
from biover.gallery.entries import NEVER, Entry, stamp
from biover.gallery.errors import ExpiredError, IdExistsError, SuspendedError, UnknownIdError
from biover.gallery.records import Person, Records

#: What to do if the id exists. "add" also needs it to, so that a mistyped id makes no second person.
Existing = Literal["refuse", "add", "replace"]


def number_of(records: Records, id: str) -> int:
    if (number := records.number(id)) is None:
        raise unknown(id)
    return number


def current(records: Records, id: str) -> Person:
    """The person under an id, whose enrolment must not have expired."""
    if not (person := records.find(id)):
        raise unknown(id)
    check_unexpired(person.entry)
    if person.entry.suspended:
        raise SuspendedError(f"the enrolment of {id!r} is suspended")
    return person


def check_unexpired(entry: Entry) -> None:
    if entry.expires and entry.expired:
        raise ExpiredError(f"the enrolment of {entry.id!r} expired at {stamp(entry.expires)}")


def kept_expiry(earlier: Entry | None, given: datetime | None) -> datetime | None:
    """An expiry stays until another is given, so that a new photo never makes a visitor permanent."""
    if given is None and earlier:
        check_unexpired(earlier)
        return earlier.expires
    return None if given == NEVER else given


def unknown(id: str) -> UnknownIdError:
    return UnknownIdError(f"nobody is enrolled as {id!r} (case counts)")


def check_existing(id: str, exists: bool, existing: Existing) -> None:
    if existing not in get_args(Existing):
        raise InputError(f"`existing` is one of {get_args(Existing)}, not {existing!r}")
    if exists and existing == "refuse":
        raise IdExistsError(f"{id!r} is already enrolled")
    if not exists and existing == "add":
        raise UnknownIdError(f"nobody is enrolled as {id!r} to add to", code="nobody_to_add_to")
