"""The rows of a list of images."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from biover.errors import InputError
from biover.types.faces import Face, Floats


@dataclass(frozen=True, eq=False)
class Sample:
    """One row of a list."""

    path: Path
    subject: str
    labels: Mapping[str, str]  # every other column, by its name in lower case
    landmarks: Floats | None = None  # from the columns left_eye_x, left_eye_y and so on; NaN where not given
    key: str = ""  # the path as the list gave it
    where: str = ""  # the list and the line, for messages

    def number(self, column: str) -> float | None:
        """A numeric label, or None where the column is absent or the cell empty."""
        return optional_number(self.labels.get(column, ""), column, self.where)


@dataclass(frozen=True, eq=False)
class Example:
    """A row of a training list, and its aligned face."""

    sample: Sample
    face: Face


def as_number(cell: str) -> float:
    """The value of a cell such as 12.5, 12,5 or +45°; NaN where it is no finite number."""
    try:
        value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").removesuffix("°"))
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan


def optional_number(cell: str, column: str, where: str) -> float | None:
    if cell.lower() in ("", "nan", "na", "n/a"):
        return None
    if math.isnan(value := as_number(cell)):
        raise InputError(f"{where}: {column} is {cell!r}; write a number such as 12.5, or leave it empty")
    return value
