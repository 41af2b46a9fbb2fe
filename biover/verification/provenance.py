"""Who a system learnt from, as short hashes, so that an evaluation can tell when it meets them again."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from biover.storage.archive import State
from biover.storage.files import sha256
from biover.types.samples import Sample

#: In a list of simulated probes, the SHA-256 of the photo that each was made from.
SOURCE_COLUMN = "source_sha256"


@dataclass(frozen=True)
class Provenance:
    hashes: frozenset[int] = frozenset()
    sources: tuple[str, ...] = ()  # the size of each list or folder, in words; a system file names none

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> Self:
        hashes = frozenset(value for sample in samples for value in _hashes(sample))
        people = len({sample.subject for sample in samples})
        return cls(hashes, (f"{people:,} people in {len(samples):,} files",) if samples else ())

    @classmethod
    def of_files(cls, samples: Sequence[Sample]) -> Self:
        """For unlabelled photos, whose ids mean nothing."""
        hashes = frozenset(value for sample in samples for value in _hashes(sample)[1:])
        return cls(hashes, (f"{len(samples):,} unlabelled photos",) if samples else ())

    def __or__(self, other: "Provenance") -> "Provenance":
        return Provenance(self.hashes | other.hashes, tuple(dict.fromkeys(self.sources + other.sources)))

    def has_file(self, digest: str) -> bool:
        """Whether the system learnt from a file with this SHA-256."""
        return _short(digest) in self.hashes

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

    def to_arrays(self) -> dict[str, NDArray[np.unsignedinteger]]:
        sources = np.frombuffer("\n".join(self.sources).encode(), np.uint8)
        return {"provenance": np.array(sorted(self.hashes), np.uint64), "provenance_sources": sources}

    @classmethod
    def from_arrays(cls, arrays: State) -> Self:
        sources = bytes(arrays.get("provenance_sources", b"")).decode().splitlines()
        return cls(frozenset(arrays["provenance"].tolist()), tuple(sources))


def _hashes(sample: Sample) -> list[int]:
    digests = [hashlib.sha256(sample.subject.encode(errors="surrogateescape")).hexdigest()]
    if sample.path.is_file() and os.access(sample.path, os.R_OK):
        digests.append(sha256(sample.path))
    if re.fullmatch("[0-9a-f]{64}", source := sample.labels.get(SOURCE_COLUMN, "")):
        digests.append(source)
    return list(map(_short, digests))


def _short(digest: str) -> int:
    return int(digest[:16], 16)
