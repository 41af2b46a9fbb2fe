"""What enrolment keeps of a person."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from biover.errors import TemplateError
from biover.storage import archive
from biover.storage.files import read_bytes, write_atomically
from biover.types.faces import Condition, Features


@dataclass(frozen=True, eq=False)
class Template:
    """The features of each real and synthesised view, bound to the system that made them."""

    features: Features
    system: str
    fingerprint: str

    def join(self, other: "Template") -> "Template":
        """One template of both sets of views."""
        other.require(self.system, self.fingerprint)
        return Template(Features.concatenate([self.features, other.features]), self.system, self.fingerprint)

    def require(self, system: str, fingerprint: str) -> None:
        if fingerprint != self.fingerprint:
            raise TemplateError(
                f"the template was made by system {self.system} ({self.fingerprint}), not {system} "
                f"({fingerprint}); verify with the system that made it, or enrol again"
            )

    def to_bytes(self) -> bytes:
        conditions = self.features.conditions
        header = {
            "system": self.system,
            "fingerprint": self.fingerprint,
            "views": list(self.features.views),
            "measures": [dict(condition.measures) for condition in conditions],
        }
        rows = np.array([(row.yaw, row.pitch, row.size, row.sharpness) for row in conditions], np.float64)
        return archive.pack("template", header, {"vectors": self.features.vectors, "conditions": rows})

    @classmethod
    def from_bytes(cls, data: bytes, where: str = "the template") -> Self:
        header, arrays = archive.unpack("template", data, where)
        rows = arrays["conditions"].tolist()
        measures = header.get("measures", [{}] * len(rows))
        conditions = tuple(Condition(*row).measured(named) for row, named in zip(rows, measures, strict=True))
        features = Features(arrays["vectors"], conditions, tuple(header["views"]))
        return cls(features, header["system"], header["fingerprint"])

    def save(self, path: str | PathLike[str]) -> None:
        """Write the template, unencrypted, for its owner alone to read."""
        write_atomically(Path(path), self.to_bytes(), mode=0o600)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        return cls.from_bytes(read_bytes(Path(path), archive.MAX_ARCHIVE_BYTES), str(path))
