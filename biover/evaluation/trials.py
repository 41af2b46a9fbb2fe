"""A trial list: who is enrolled, and the probes that meet every one of them."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from biover.errors import InputError, suggest
from biover.media.lists import read_samples
from biover.types.samples import Sample

ROLES = ("reference", "probe")
MAX_COMPARISONS = 200_000_000

#: The rows that make one template, or one probe. The first gives the labels.
Entry: TypeAlias = Sequence[Sample]


@dataclass(frozen=True, eq=False)
class Trials:
    path: Path
    references: Sequence[Entry]
    probes: Sequence[Entry]

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Self:
        entries: dict[str, dict[object, list[Sample]]] = {role: {} for role in ROLES}
        for number, sample in enumerate(read_samples(path, ["role"])):
            role = role_of(sample)
            capture = "" if role == "reference" else sample.labels.get("capture_id") or number
            entries[role].setdefault((sample.subject, capture), []).append(sample)
        for role in ROLES:
            if not entries[role]:
                raise InputError(f"{path} has no {role}; give some rows the role {role!r}")
        trials = cls(Path(path), *(list(entries[role].values()) for role in ROLES))
        if (count := len(trials.references) * len(trials.probes)) > MAX_COMPARISONS:
            raise InputError(
                f"{path} makes {count:,} comparisons; split it into lists of at most {MAX_COMPARISONS:,}"
            )
        return trials

    @property
    def samples(self) -> list[Sample]:
        return [sample for entry in (*self.references, *self.probes) for sample in entry]

    @property
    def columns(self) -> list[str]:
        """The list's own further columns."""
        return [column for column in self.probes[0][0].labels if column not in ("role", "capture_id")]

    @property
    def simulated(self) -> bool:
        marks = {probe[0].labels.get("simulated", "").lower() for probe in self.probes}
        return bool(marks - {"", "no", "false", "0"})

    @functools.cached_property
    def people(self) -> NDArray[np.intp]:
        """Whom each probe shows, by the row of their reference. People without one are numbered after."""
        numbers = {entry[0].subject: row for row, entry in enumerate(self.references)}
        return np.array([numbers.setdefault(probe[0].subject, len(numbers)) for probe in self.probes])

    @property
    def mated(self) -> NDArray[np.bool_]:
        return np.arange(len(self.references))[:, None] == self.people

    def warnings(self) -> list[str]:
        """What is allowed in a list, and is more often a slip."""
        found = []
        enrolled = {entry[0].subject for entry in self.references}
        loosely = {_loose(subject): subject for subject in enrolled}
        for subject in dict.fromkeys(probe[0].subject for probe in self.probes):
            if subject not in enrolled and (twin := loosely.get(_loose(subject))):
                found = [f"ids are text, so {subject!r} and {twin!r} count as two people; are they one?"]
        files = {sample.path for entry in self.references for sample in entry}
        if both := sum(any(sample.path in files for sample in probe) for probe in self.probes):
            found.append(f"{both} of the probes are also references, which flatters the result")
        return found


def role_of(sample: Sample) -> str:
    if (role := sample.labels["role"].lower()) not in ROLES:
        raise InputError(f"{sample.where}: the role is {sample.labels['role']!r}; {suggest(role, ROLES)}")
    return role


def _loose(subject: str) -> str:
    return subject.casefold().lstrip("0")
