"""Enrolling everyone in a list or a folder."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from os import PathLike
from pathlib import Path

from biover.errors import AcquisitionError, InputError
from biover.gallery.enrolment import Enrolment, check_photos, digest, find_mismatches
from biover.gallery.entries import NEVER, Expiry, future_expiry, parse_expiry
from biover.gallery.errors import IdExistsError, UnknownIdError
from biover.gallery.gallery import Gallery
from biover.gallery.roster import read_roster
from biover.gallery.rules import Existing, check_unexpired
from biover.toolkit.progress_bars import progress
from biover.types.portrait import Portrait
from biover.types.samples import Sample
from biover.types.template import Template
from biover.verification.system import System
from biover.workers import map_items

_MISMATCH = (
    "it does not match the id's other photos; if it is someone else, remove it and replace the enrolment"
)
_RESUMED = timedelta(minutes=10)


@dataclass(frozen=True)
class Problem:
    id: str
    path: str
    code: str
    reason: str


@dataclass
class Report:
    enrolled: int = 0
    skipped: int = 0  # people whom an earlier run had enrolled from the same files
    renewed: int = 0  # of those, the ones who got a new expiry
    failures: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)  # of photos that were enrolled all the same


@dataclass(frozen=True)
class _Task:
    id: str
    samples: Sequence[Sample]
    existing: Existing
    expires: datetime | None
    keep_portraits: bool
    force: bool
    earlier: Template | None = None  # what photos that are added should match


@dataclass(frozen=True)
class _Result:
    task: _Task
    enrolment: Enrolment | None
    problems: list[Problem]  # warnings if there is an enrolment, and failures if not


def enrol_all(
    gallery: Gallery,
    source: str | PathLike[str],
    *,
    existing: Existing = "refuse",
    expires: Expiry = None,
    keep_portraits: bool = True,
    force: bool = False,
    scheduler: str | None = None,
) -> Report:
    """Enrol each person from all their photos or not at all. Run it again to resume."""
    default_expiry, roster, report = future_expiry(expires), read_roster(Path(source)), Report()

    def tasks() -> Iterator[_Task]:
        for id, samples in progress(roster.items(), "Enrolling", len(roster)):
            with _noting(report.failures, id, samples):
                check_photos(len(samples))
                task = _Task(id, samples, existing, _expiry(samples) or default_expiry, keep_portraits, force)
                if remaining := _remaining(gallery, task):
                    yield remaining
                else:
                    _pass_over(gallery, task, report)

    with contextlib.closing(map_items(_prepare, gallery.system, tasks(), scheduler=scheduler)) as results:
        for result in results:
            _store(gallery, result, report)
    report.failures.sort(key=lambda failure: failure.path)
    return report


@contextlib.contextmanager
def _noting(failures: list[Problem], id: str, samples: Sequence[Sample]) -> Iterator[None]:
    """Note what is wrong with one person, and go on. A fault of the gallery or system stops the run."""
    try:
        yield
    except (AcquisitionError, InputError, IdExistsError, UnknownIdError) as error:
        failures += [Problem(id, sample.key, error.code, str(error)) for sample in samples]


def _expiry(samples: Sequence[Sample]) -> datetime | None:
    """The earliest that a person's rows state."""
    cells = filter(None, (sample.labels.get("expires") for sample in samples))
    return future_expiry(min(map(parse_expiry, cells), default=None))


def _remaining(gallery: Gallery, task: _Task) -> _Task | None:
    """What is left to do for a person, given what the gallery has of them."""
    if not (entry := gallery.get(task.id)):
        return replace(task, existing="refuse")
    digests = [digest(sample.path) or None for sample in task.samples]
    if task.expires is None:
        check_unexpired(entry)
    if task.existing == "replace":
        return None if (tuple(digests), task.keep_portraits) == (entry.digests, entry.portraits > 0) else task
    new = [sample for sample, name in zip(task.samples, digests, strict=True) if name not in entry.digests]
    if new and task.existing == "refuse":
        raise IdExistsError(f"{task.id!r} is already enrolled from other photos")
    return replace(task, samples=new, earlier=gallery.reference(task.id).template) if new else None


def _pass_over(gallery: Gallery, task: _Task, report: Report) -> None:
    """Someone who has these photos already still gets the expiry that is asked for."""
    entry = gallery.get(task.id)
    # A span such as 30d ends a little later each time, so a run that is resumed would renew everyone.
    if task.expires and entry and not timedelta(0) <= task.expires - (entry.expires or NEVER) < _RESUMED:
        gallery.renew(task.id, task.expires)
        report.renewed += 1
    report.skipped += 1


def _prepare(system: System, task: _Task) -> _Result:
    """The part that runs on a worker, which needs neither the gallery nor its key."""
    failures: list[Problem] = []
    portraits = []
    for sample in task.samples:
        with _noting(failures, task.id, [sample]):
            portraits.append(_portrait(system, sample))
    if not failures:
        with _noting(failures, task.id, task.samples):
            paths = [sample.path for sample in task.samples]
            mismatched = find_mismatches(system, portraits, task.earlier, task.force)
            warnings = [
                Problem(task.id, task.samples[index].key, "mismatch", _MISMATCH) for index in mismatched
            ]
            return _Result(task, Enrolment.of(system, portraits, paths, task.keep_portraits), warnings)
    return _Result(task, None, failures)


def _portrait(system: System, sample: Sample) -> Portrait:
    face = sample.number("face")
    if face is not None and not (face >= 1 and face.is_integer()):
        raise InputError(f"{sample.where}: face counts from 1, so it can't be {face:g}")
    return system.portrait(sample.path, eyes=sample.landmarks, face=None if face is None else int(face))


def _store(gallery: Gallery, result: _Result, report: Report) -> None:
    task = result.task
    if not result.enrolment:
        report.failures += result.problems
        return
    with _noting(report.failures, task.id, task.samples):
        try:
            gallery.store(task.id, result.enrolment, existing=task.existing, expires=task.expires)
        except IdExistsError:  # another import got there first, which is no failure if it had the same photos
            if _remaining(gallery, replace(task, existing="refuse")) is not None:
                raise
            _pass_over(gallery, task, report)
            return
        report.enrolled += 1
        report.warnings += result.problems
