"""Lists of images, as CSV."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from biover.faces import LANDMARKS, Floats


@dataclass(frozen=True, eq=False)
class Sample:
    """One row of a list."""

    path: Path
    subject: str
    labels: Mapping[str, str]  # every other column, by its name in lower case
    landmarks: Floats | None = None  # from the columns left_eye_x, left_eye_y and so on; NaN where not given

    def number(self, column: str) -> float | None:
        """A numeric label, or None where the column is absent or the cell empty."""
        return float(self.labels[column]) if self.labels.get(column) else None


def read_samples(path: str | PathLike[str]) -> list[Sample]:
    samples = []
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            cells = [[row.pop(f"{name}_{axis}", "") or "nan" for axis in "xy"] for name in LANDMARKS]
            points = np.array(cells, dtype=np.float64)
            landmarks = points if np.isfinite(points[:2]).all() else None
            samples.append(Sample(Path(path).parent / row.pop("path"), row.pop("subject"), row, landmarks))
    return samples
