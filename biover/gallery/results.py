"""What enrolling in a gallery, and looking up a claim, give back."""

from dataclasses import dataclass

from biover.gallery.entries import Entry
from biover.types.portrait import Portrait
from biover.types.template import Template
from biover.verification.system import System


@dataclass(frozen=True, eq=False)
class Enrolled:
    entry: Entry
    created: bool  # False if the id existed
    portraits: tuple[Portrait, ...] = ()  # those of this call, with their checks
    mismatched: tuple[int, ...] = ()  # the indices of those that don't match the id's other photos


@dataclass(frozen=True, eq=False)
class Reference:
    """What a claim is checked against, all read at one moment."""

    id: str
    system: System
    template: Template
    portrait: Portrait | None
    row: int  # tells this person from one who is enrolled under the id after their erasure


@dataclass(frozen=True)
class Restored:
    restored: int  # people who are as the backup has them
    erased: int | None  # of the backup's, who stay erased; None if no record of erasures was found
    damaged: str | None = None  # where a gallery that could not be read was moved to
