"""Enrolled people in SQLite or PostgreSQL: encrypted, audited and erasable."""

from biover.gallery.enrolment import Enrolment
from biover.gallery.entries import Entry, Event, clean_id, parse_expiry
from biover.gallery.errors import (
    ExpiredError,
    GalleryError,
    GalleryKeyError,
    IdExistsError,
    SuspendedError,
    UnknownIdError,
)
from biover.gallery.gallery import Gallery
from biover.gallery.results import Enrolled, Reference

__all__ = [
    "Enrolled",
    "Enrolment",
    "Entry",
    "Event",
    "ExpiredError",
    "Gallery",
    "GalleryError",
    "GalleryKeyError",
    "IdExistsError",
    "Reference",
    "SuspendedError",
    "UnknownIdError",
    "clean_id",
    "parse_expiry",
]
