"""Templates and captures for a trial list. A file that gives neither is a failure, and stops nothing."""

import functools
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from biover.errors import AcquisitionError, InputError
from biover.evaluation.trials import Entry, Trials
from biover.toolkit.progress_bars import progress
from biover.types.capture import Capture
from biover.types.template import Template
from biover.types.verdict import Refusal
from biover.verification.system import System
from biover.workers import map_items

Result = TypeVar("Result")

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Acquired:
    references: Sequence[Template | str]  # a template, or why there is none
    captures: Sequence[Capture]

    @property
    def enrolled(self) -> list[int]:
        """The rows of the references that gave a template."""
        return [row for row, reference in enumerate(self.references) if isinstance(reference, Template)]

    @property
    def refusals(self) -> list[str]:
        """Why each reference gave no template; empty for those that did."""
        return [reference if isinstance(reference, str) else "" for reference in self.references]

    @property
    def templates(self) -> list[Template]:
        return [reference for reference in self.references if isinstance(reference, Template)]


def acquire(system: System, trials: Trials, scheduler: str | None = None) -> Acquired:
    references = _each_once(_enrol, system, trials.references, "Enrolling references", scheduler)
    if all(isinstance(reference, str) for reference in references):
        raise InputError(f"no reference could be enrolled; {trials.references[0][0].where}: {references[0]}")
    captures = _each_once(_observe, system, trials.probes, "Reading probes", scheduler)
    acquired = Acquired(references, captures)
    _report(system, "references", trials.references, acquired.refusals)
    _report(system, "probes", trials.probes, [capture.failure for capture in captures])
    return acquired


def _report(system: System, side: str, entries: Sequence[Entry], reasons: Sequence[str]) -> None:
    if failed := [f"{entry[0].where}: {why}" for entry, why in zip(entries, reasons, strict=True) if why]:
        count = f"{len(failed)} of {len(entries)} {side}"
        log.warning("%s: %s gave no face, such as %s", system.name, count, failed[0])


def _each_once(
    job: Callable[[System, Entry], Result],
    system: System,
    entries: Sequence[Entry],
    description: str,
    scheduler: str | None,
) -> list[Result]:
    keys = [
        tuple((row.path, None if row.landmarks is None else row.landmarks.tobytes()) for row in entry)
        for entry in entries
    ]
    distinct = dict(zip(keys, entries, strict=True))
    results = map_items(job, system, distinct.values(), scheduler=scheduler)
    done = dict(zip(distinct, progress(results, description, len(distinct)), strict=True))
    return [done[key] for key in keys]


def _enrol(system: System, entry: Entry) -> Template | str:
    """As `enrol` does, this fails if any of the person's photos does."""
    try:
        return functools.reduce(Template.join, (system.enrol(row.path, eyes=row.landmarks) for row in entry))
    except (AcquisitionError, InputError) as error:
        return str(error)


def _observe(system: System, entry: Entry) -> Capture:
    eyes = entry[0].landmarks if len(entry) == 1 else None
    try:
        return system.observe(*(row.path for row in entry), eyes=eyes).without_images()
    except (AcquisitionError, InputError) as error:
        return Capture(refusal=Refusal(error.code, str(error)))
