"""What may be done under an id, and with which system."""

import logging
from collections.abc import Sequence
from typing import Literal, get_args

from biover.errors import InputError, TemplateError
from biover.gallery.entries import stamp
from biover.gallery.errors import ExpiredError, IdExistsError, UnknownIdError
from biover.gallery.records import Person, Records
from biover.portrait import Portrait
from biover.system import System
from biover.template import Template
from biover.verdict import Outcome

#: What to do if the id exists. "add" also needs it to, so that a mistyped id makes no second person.
Existing = Literal["refuse", "add", "replace"]

log = logging.getLogger(__name__)


def number_of(records: Records, id: str) -> int:
    if (number := records.number(id)) is None:
        raise unknown(id)
    return number


def current(records: Records, id: str) -> Person:
    if not (person := records.find(id)):
        raise unknown(id)
    if person.entry.expires and person.entry.expired:
        raise ExpiredError(
            f"the enrolment of {id!r} expired at {stamp(person.entry.expires)}; enrol again with --replace"
        )
    return person


def unknown(id: str) -> UnknownIdError:
    return UnknownIdError(f"nobody is enrolled as {id!r}; see `biover gallery list`, or enrol them first")


def check_existing(id: str, exists: bool, existing: Existing) -> None:
    if existing not in get_args(Existing):
        raise InputError(f"`existing` is one of {get_args(Existing)}, not {existing!r}")
    if exists and existing == "refuse":
        raise IdExistsError(f"{id!r} is already enrolled; pass --add for a further photo, or --replace")
    if not exists and existing == "add":
        raise UnknownIdError(f"nobody is enrolled as {id!r} to add to; check the id, or leave out --add")


def check_system(gallery: str, records: Records, name: str, fingerprint: str) -> None:
    if fingerprint != records.fingerprint:
        raise TemplateError(
            f"{gallery} holds templates of system {records.system_name} ({records.fingerprint}), not "
            f"{name} ({fingerprint}); leave out --config, or run `biover gallery migrate --config SYSTEM`"
        )


def warn_of_strangers(system: System, template: Template, portraits: Sequence[Portrait]) -> None:
    """Two people under one id would both pass. It is only a warning, since an old photo may not match."""
    for portrait in portraits:
        if (
            system.verify(template, portrait.image, eyes=portrait.detection.landmarks).outcome
            is Outcome.NO_MATCH
        ):
            log.warning("a photo does not match this id's others; if it is someone else, use --replace")
