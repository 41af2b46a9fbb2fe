"""What a gallery says about the people in it. None of it is biometric."""

import contextlib
import json
import re
import unicodedata
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, Self

from biover.errors import InputError

Expiry = datetime | date | str | None

NEVER = datetime.max.replace(tzinfo=UTC)  # an expiry that was given as "never"; None is one that was left out

MAX_ID_LENGTH = 256
# Controls, line breaks, undecodable bytes, and the marks that reorder the text after them.
_FORBIDDEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# Blanks, and the invisible marks around a pasted id. Joiners stay: some scripts spell with them.
_PADDING = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\u200e\u200f\ufeff"
_DAYS = re.compile(r"(\d{1,6}) ?d(ays?)?")
_DATE_FORMS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d.%m.%Y"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
)


def clean_id(text: str) -> str:
    """The one spelling of an id: composed (NFC), without blanks around it. Case and leading zeros count."""
    if not isinstance(text, str):
        raise InputError(f"an id is text, not {type(text).__name__}; write '007' rather than 7")
    text = unicodedata.normalize("NFC", text.strip(_PADDING))
    if not 0 < len(text) <= MAX_ID_LENGTH:
        raise InputError(f"an id has 1 to {MAX_ID_LENGTH} characters, and this one has {len(text)}")
    if found := _FORBIDDEN.search(text):
        raise InputError(f"the id {text!r} holds the unprintable character U+{ord(found[0]):04X}; remove it")
    return text


def folded(text: str) -> str:
    """An id or part of one, as a search compares it."""
    return unicodedata.normalize("NFKC", text.strip(_PADDING)).casefold()


def now() -> datetime:
    return datetime.now(UTC)


def parse_expiry(text: str) -> datetime:
    """Read `never`, `90d`, a date (good to the end of that day in UTC), or an ISO 8601 time with its zone."""
    text = text.strip()
    if text.lower() == "never":
        return NEVER
    try:
        if _DAYS.fullmatch(text):
            return now() + parse_days(text)
        if readings := _dates(text):
            if len(readings) > 1:
                raise InputError(
                    f"the expiry {text!r} could be {readings[0]} or {readings[1]}; write it as 2035-01-31"
                )
            return datetime.combine(readings[0], time.max, UTC)
        moment = datetime.fromisoformat(text)
        if not moment.tzinfo:
            raise InputError(
                f"the expiry {text!r} has no time zone; add one, as in 2035-01-31T18:00+01:00 or 18:00Z"
            )
        return moment.astimezone(UTC)
    except (ValueError, OverflowError):
        raise InputError(
            f"cannot read the expiry {text!r}; write it as 2035-01-31, 2035-01-31T18:00+01:00 or 90d"
        ) from None


def parse_days(text: str) -> timedelta:
    if not (days := _DAYS.fullmatch(text.strip())):
        raise InputError(f"cannot read {text!r} as a number of days; write it as 30d")
    return timedelta(days=int(days[1]))


def _dates(text: str) -> list[date]:
    """Each day that the text could mean."""
    readings = set()
    for form in _DATE_FORMS if len(text) >= len("1/1/2035") else ():
        with contextlib.suppress(ValueError):
            readings.add(datetime.strptime(text, form).date())
    return sorted(readings)


def future_expiry(expires: Expiry) -> datetime | None:
    """The moment that an expiry names, which must be yet to come."""
    if expires is None:
        return None
    moment = expires if isinstance(expires, datetime) else parse_expiry(str(expires))
    if not moment.tzinfo:
        raise InputError("the expiry has no time zone; give it one, such as datetime.UTC")
    if moment <= now():
        raise InputError(f"the expiry {stamp(moment)} has passed; give a later one")
    return moment.astimezone(UTC)


def stamp(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


@dataclass(frozen=True, slots=True)
class Entry:
    """One enrolled person."""

    id: str
    enrolled: datetime
    expires: datetime | None
    digests: tuple[str, ...]  # of each photo's file, so that a bulk run knows its own work; "" for an array
    portraits: int  # how many of the photos have a stored crop
    suspended: bool = False

    @property
    def photos(self) -> int:
        return len(self.digests)

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires <= now()

    def as_dict(self) -> dict[str, Any]:
        """The entry as plain data, ready for JSON."""
        return {
            "id": self.id,
            "enrolled": stamp(self.enrolled),
            "expires": self.expires and stamp(self.expires),
            "expired": self.expired,
            "suspended": self.suspended,
            "photos": self.photos,
            "portraits": self.portraits,
        }

    def to_bytes(self) -> bytes:
        expires = self.expires and self.expires.isoformat()
        return json.dumps(
            [self.id, self.enrolled.isoformat(), expires, self.digests, self.portraits, self.suspended]
        ).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        id, enrolled, expires, digests, portraits, *later = json.loads(data)
        expires = expires and datetime.fromisoformat(expires)
        return cls(id, datetime.fromisoformat(enrolled), expires, tuple(digests), portraits, *later)


@dataclass(frozen=True, slots=True)
class Event:
    """One line of the audit trail."""

    time: datetime
    action: str  # such as enrol, verify, renew, erase or migrate
    id: (
        str | None
    )  # None once the person is erased, for an unknown id, and for what concerns the whole gallery
    outcome: str | None
    target_fmr: float | None
    fingerprint: str
    code: str | None  # the verdict's, or that of the error which took its place
    fmr: float | None  # as the verdict stated it
    calibration: str | None
    caller: str | None  # the name of the service's token
    camera: str | None

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__match_args__} | {"time": stamp(self.time)}
