"""What may be done under an id."""

from typing import Literal, get_args

from biover.errors import InputError
from biover.gallery.entries import Entry, stamp
from biover.gallery.errors import ExpiredError, IdExistsError, UnknownIdError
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
    return person


def check_unexpired(entry: Entry) -> None:
    if entry.expires and entry.expired:
        raise ExpiredError(f"the enrolment of {entry.id!r} expired at {stamp(entry.expires)}")


def unknown(id: str) -> UnknownIdError:
    return UnknownIdError(f"nobody is enrolled as {id!r} (case counts)")


def check_existing(id: str, exists: bool, existing: Existing) -> None:
    if existing not in get_args(Existing):
        raise InputError(f"`existing` is one of {get_args(Existing)}, not {existing!r}")
    if exists and existing == "refuse":
        raise IdExistsError(f"{id!r} is already enrolled")
    if not exists and existing == "add":
        raise UnknownIdError(f"nobody is enrolled as {id!r} to add to", code="nobody_to_add_to")
