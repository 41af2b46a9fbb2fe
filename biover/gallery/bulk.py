"""Enrolling everyone in a list or a folder."""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from os import PathLike
from pathlib import Path

from biover.errors import AcquisitionError, InputError
from biover.gallery.enrolment import Enrolment, check_photos, digest
from biover.gallery.entries import Entry, check_expiry, clean_id, parse_expiry
from biover.gallery.errors import IdExistsError, UnknownIdError
from biover.gallery.gallery import Gallery
from biover.gallery.rules import Existing
from biover.lists import Sample, read_samples
from biover.portrait import Portrait
from biover.progress_bars import progress
from biover.system import System
from biover.workers import map_items

_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}


@dataclass(frozen=True)
class Failure:
    id: str
    path: str
    reason: str


@dataclass
class Report:
    enrolled: int = 0
    skipped: int = 0  # people whom an earlier run had enrolled from the same files
    failures: list[Failure] = field(default_factory=list)


@dataclass(frozen=True)
class _Task:
    id: str
    samples: Sequence[Sample]
    existing: Existing
    expires: datetime | None


def enrol_all(
    gallery: Gallery,
    source: str | PathLike[str],
    *,
    existing: Existing = "refuse",
    expires: datetime | None = None,
    keep_portraits: bool = True,
    scheduler: str | None = None,
) -> Report:
    """Enrol each person from all their photos or not at all. Run it again to resume."""
    check_expiry(expires)
    people, report = _read_people(Path(source)), Report()

    def tasks() -> Iterator[_Task]:
        for id, samples in progress(people.items(), "Enrolling", len(people)):
            with _noting(report.failures, id, samples):
                check_photos(len(samples))
                task = _Task(id, samples, existing, _expiry(samples) or expires)
                if remaining := _remaining(task, gallery.get(id), keep_portraits):
                    yield remaining
                else:
                    report.skipped += 1

    job = functools.partial(_prepare, keep_portraits)
    with contextlib.closing(map_items(job, gallery.system, tasks(), scheduler=scheduler)) as results:
        for task, made in results:
            if isinstance(made, list):
                report.failures += made
                continue
            with _noting(report.failures, task.id, task.samples):
                gallery.store(task.id, made, existing=task.existing, expires=task.expires)
                report.enrolled += 1
    report.failures.sort(key=lambda failure: failure.path)
    return report


@contextlib.contextmanager
def _noting(failures: list[Failure], id: str, samples: Sequence[Sample]) -> Iterator[None]:
    """Note what is wrong with one person, and go on. A fault of the gallery or system stops the run."""
    try:
        yield
    except (AcquisitionError, InputError, IdExistsError, UnknownIdError) as error:
        failures += [Failure(id, sample.key, str(error)) for sample in samples]


def _read_people(source: Path) -> dict[str, list[Sample]]:
    people: dict[str, dict[Path, Sample]] = {}
    for sample in _folder_samples(source) if source.is_dir() else read_samples(source):
        if sample.labels.get("role", "").lower() != "probe":  # so that a trial list enrols its references
            try:
                id = clean_id(sample.subject)
            except InputError as error:
                raise InputError(f"{sample.where}: {error}") from None
            people.setdefault(id, {})[sample.path] = sample
    if not people:
        raise InputError(f"{source} holds nobody to enrol; give ID.jpg or ID/*.jpg, or a list of references")
    return {id: list(samples.values()) for id, samples in people.items()}


def _folder_samples(folder: Path) -> Iterator[Sample]:
    for child in _visible(folder):
        subject, paths = (child.name, _visible(child)) if child.is_dir() else (child.stem, [child])
        for path in paths:
            yield Sample(path.absolute(), subject, {}, key=str(path), where=str(folder))


def _visible(folder: Path) -> list[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot read {folder}: {str(error.strerror).lower()}") from None
    return [path for path in paths if path.name[0] != "." and path.name.lower() not in _CLUTTER]


def _expiry(samples: Sequence[Sample]) -> datetime | None:
    """The earliest that a person's rows state."""
    cells = filter(None, (sample.labels.get("expires") for sample in samples))
    expires = min(map(parse_expiry, cells), default=None)
    check_expiry(expires)
    return expires


def _remaining(task: _Task, entry: Entry | None, keep: bool) -> _Task | None:
    """What is left to do for a person, given what the gallery has of them."""
    if entry is None:
        return _Task(task.id, task.samples, "refuse", task.expires)
    digests = [digest(sample.path) or None for sample in task.samples]
    if task.existing == "replace":
        wanted = tuple(digests), task.expires and task.expires.date(), keep
        found = entry.digests, entry.expires and entry.expires.date(), entry.portraits > 0
        return None if wanted == found and not entry.expired else task
    new = [sample for sample, name in zip(task.samples, digests, strict=True) if name not in entry.digests]
    if new and task.existing == "refuse":
        raise IdExistsError(f"{task.id!r} is already enrolled from other photos; pass --add or --replace")
    return _Task(task.id, new, "add", task.expires) if new else None


def _prepare(keep: bool, system: System, task: _Task) -> tuple[_Task, Enrolment | list[Failure]]:
    """The part that runs on a worker, which needs neither the gallery nor its key."""
    failures: list[Failure] = []
    portraits = []
    for sample in task.samples:
        with _noting(failures, task.id, [sample]):
            portraits.append(_portrait(system, sample))
    if not failures:
        with _noting(failures, task.id, task.samples):
            return task, Enrolment.of(
                system, portraits, [digest(sample.path) for sample in task.samples], keep
            )
    return task, failures


def _portrait(system: System, sample: Sample) -> Portrait:
    face = sample.number("face")
    if face is not None and not (face >= 1 and face.is_integer()):
        raise InputError(f"{sample.where}: face counts from 1, so it can't be {face:g}")
    return system.portrait(sample.path, eyes=sample.landmarks, face=None if face is None else int(face))
