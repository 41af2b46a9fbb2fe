"""Who a system learnt from, as short hashes, so that an evaluation can tell when it meets them again."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from biover.storage.archive import State
from biover.storage.files import sha256
from biover.types.samples import Sample


@dataclass(frozen=True)
class Provenance:
    hashes: frozenset[int] = frozenset()

    @classmethod
    def of(cls, samples: Iterable[Sample]) -> Self:
        return cls(frozenset(value for sample in samples for value in _hashes(sample)))

    @classmethod
    def of_files(cls, samples: Iterable[Sample]) -> Self:
        """For unlabelled photos, whose ids mean nothing."""
        return cls(frozenset(value for sample in samples for value in _hashes(sample)[1:]))

    def __or__(self, other: "Provenance") -> "Provenance":
        return Provenance(self.hashes | other.hashes)

    def seen(self, samples: Iterable[Sample]) -> set[str]:
        """The subjects whose id, or any of whose files, the system learnt from."""
        seen = set[str]()
        for sample in samples if self.hashes else ():
            if sample.subject not in seen and not self.hashes.isdisjoint(_hashes(sample)):
                seen.add(sample.subject)
        return seen

    def warnings(self, samples: Iterable[Sample]) -> list[str]:
        if not (seen := sorted(self.seen(samples))):
            return []
        return [
            f"{len(seen)} of the list's people, such as {seen[0]!r}, share an id or a file with the training "
            "or calibration data; that overlap flatters the figures"
        ]

    def to_arrays(self) -> dict[str, NDArray[np.uint64]]:
        return {"provenance": np.array(sorted(self.hashes), np.uint64)}

    @classmethod
    def from_arrays(cls, arrays: State) -> Self:
        return cls(frozenset(arrays["provenance"].tolist()))


def _hashes(sample: Sample) -> list[int]:
    digests = [hashlib.sha256(sample.subject.encode(errors="surrogateescape")).hexdigest()]
    if sample.path.is_file() and os.access(sample.path, os.R_OK):
        digests.append(sha256(sample.path))
    return [int(digest[:16], 16) for digest in digests]
