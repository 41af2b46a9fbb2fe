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
from biover.media import open_clip
from biover.media.lists import read_samples
from biover.storage.files import sha256
from biover.types.samples import Sample
from biover.verification.provenance import SOURCE_COLUMN

ROLES = ("reference", "probe")
MAX_COMPARISONS = 200_000_000
SEED_COLUMN = "simulation_seed"
_BOOKKEEPING = ("role", "capture_id", SOURCE_COLUMN, SEED_COLUMN)

#: The rows that make one template, or one probe. The first gives the labels.
Entry: TypeAlias = Sequence[Sample]


@dataclass(frozen=True, eq=False)
class Trials:
    path: Path
    references: Sequence[Entry]
    probes: Sequence[Entry]
    sha256: str  # of the list; empty if it came through a pipe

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
        references, probes = (list(entries[role].values()) for role in ROLES)
        trials = cls(Path(path), references, probes, sha256(Path(path)) if Path(path).is_file() else "")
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
        return [column for column in self.probes[0][0].labels if column not in _BOOKKEEPING]

    @property
    def simulated(self) -> bool:
        return bool(self.damage)

    @property
    def damage(self) -> list[str]:
        """Each kind of simulation among the probes, such as "cctv+h264"."""
        return sorted({mark.lower() for mark in self.values("simulated")} - {"no", "false", "0"})

    def values(self, column: str) -> list[str]:
        """Those that the probes have, in the list's order."""
        return list(dict.fromkeys(filter(None, (probe[0].labels.get(column) for probe in self.probes))))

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
        files = {_origin(sample) for entry in self.references for sample in entry}
        if both := sum(any(_origin(sample) in files for sample in probe) for probe in self.probes):
            found.append(f"{both} of the probes are also references, which flatters the result")
        return found


def role_of(sample: Sample) -> str:
    if (role := sample.labels["role"].lower()) not in ROLES:
        raise InputError(f"{sample.where}: the role is {sample.labels['role']!r}; {suggest(role, ROLES)}")
    return role


def is_readable(entry: Entry) -> bool:
    """Whether each of its files gives a picture."""
    try:
        for sample in entry:
            with open_clip(sample.path) as clip:
                next(iter(clip))
    except InputError:
        return False
    return True


def _origin(sample: Sample) -> object:
    return sample.labels.get(SOURCE_COLUMN) or sample.path


def _loose(subject: str) -> str:
    return subject.casefold().lstrip("0")
