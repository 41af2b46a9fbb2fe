"""Lists of images, as CSV in the forms that people and spreadsheets save it."""

import csv
import io
import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path, PureWindowsPath

import numpy as np

from biover.errors import InputError
from biover.storage.files import read_bytes, unreadable
from biover.types.faces import LANDMARKS, Floats
from biover.types.samples import Sample, optional_number

MAX_LIST_BYTES = 256 << 20
MAX_TITLE_LINES = 50
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}
LANDMARK_COLUMNS = tuple(f"{name}_{axis}" for name in LANDMARKS for axis in "xy")

#: Text that a spreadsheet would run. A signed number, such as a yaw, is not.
_FORMULA = re.compile(r"'*(?![+-]\d*\.?\d+\Z)[=+\-@\t\r]")


def read_samples(path: str | PathLike[str], required: Sequence[str] = ()) -> list[Sample]:
    """The rows of a list with the columns `path`, `subject` and any that are `required`, all filled in."""
    path, required = Path(path), ("path", "subject", *required)
    folder = path.absolute().parent
    samples = [_sample(row, folder, where, required) for row, where in _rows(path, required)]
    if not samples:
        raise InputError(f"{path} has a header and no rows; add a row for each image")
    return samples


def visible_paths(folder: Path) -> list[Path]:
    """What is in a folder, without the files that operating systems leave there."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(unreadable(folder, error)) from None
    return [path for path in paths if path.name[0] != "." and path.name.lower() not in _CLUTTER]


def read_folder(folder: Path) -> list[Sample]:
    """Each file in a folder or below it, as a person of their own."""
    samples = []
    for path in visible_paths(folder):
        if path.is_dir():
            samples += [] if path.is_symlink() else read_folder(path)  # a link could lead round in a circle
        else:
            samples.append(Sample(path.absolute(), str(path), {}, key=str(path), where=str(folder)))
    return samples


def csv_cells(cells: Iterable[str]) -> str:
    """Cells as part of a line of CSV. An apostrophe keeps a formula text; `read_samples` drops it."""
    inert = (f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells)
    return ",".join('"' + c.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', c) else c for c in inert)


def _text(path: Path) -> str:
    if path.is_dir():
        raise InputError(f"{path} is a folder; give a CSV list of its files, with the header path,subject")
    data = read_bytes(path, MAX_LIST_BYTES)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not Unicode text; save it from the spreadsheet as CSV UTF-8") from None


def _rows(path: Path, required: Sequence[str]) -> Iterator[tuple[dict[str, str], str]]:
    file = io.StringIO(_text(path), newline="")
    names, delimiter, above = _header(file, path, required)
    # Unless it is strict, the reader lets a quote that was left open swallow the rest of the list.
    reader, done = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True), above
    try:
        for raw in reader:
            where, done = f"{path}, line {done + 1}", above + reader.line_num
            cells = [_clean(cell) for cell in raw]
            if any(cells[len(names) :]):
                raise InputError(f"{where}: more cells than the header; quote any that hold {delimiter!r}")
            # Lists that were joined end to end repeat their header.
            if any(cells) and (_name(cells[0]) != names[0] or list(map(_name, cells)) != names):
                cells += [""] * (len(names) - len(cells))
                yield {name: cell for name, cell in zip(names, cells, strict=False) if name}, where
    except csv.Error as error:
        raise InputError(f"{path}, line {done + 1}: {error}; look for a stray quote") from None


def _header(file: io.StringIO, path: Path, required: Sequence[str]) -> tuple[list[str], str, int]:
    """Read past any title to the line that names the columns. It also tells the delimiter."""
    candidates = []
    for number in range(1, MAX_TITLE_LINES + 1):
        line = file.readline(csv.field_size_limit())
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [_name(cell) for cell in cells]
            candidates.append(names)
            if set(required) <= set(names):
                if twice := [name for name in names if name and names.count(name) > 1]:
                    raise InputError(
                        f"{path}, line {number}: the column {twice[0]!r} is there twice; keep one"
                    )
                return names, delimiter, number
    closest = max(candidates, key=lambda names: len(set(required) & set(names)))
    missing = " or ".join(repr(name) for name in required if name not in closest)
    raise InputError(f"{path} has no column {missing}; it must be CSV with the header {','.join(required)}")


def _clean(cell: str) -> str:
    cell = cell.strip().strip("\ufeff\u200b\x1a\0")
    if cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2:
        return cell[2:-1]  # how exports keep the zeros of 007
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _name(cell: str) -> str:
    return "_".join(_clean(cell).lower().split())


def _sample(row: dict[str, str], folder: Path, where: str, required: Sequence[str]) -> Sample:
    for column in required:
        if not row[column]:
            raise InputError(f"{where}: the {column} is empty; fill it in, or delete the line")
        if re.search(r"[\0\r\n]", row[column]):
            raise InputError(f"{where}: the {column} holds a line break or a null; look for an open quote")
    key = row.pop("path")
    row = {name: unicodedata.normalize("NFC", cell).replace("\xa0", " ") for name, cell in row.items()}
    subject = row.pop("subject")
    if os.name != "nt" and re.match(r"[A-Za-z]:[\\/]|\\\\", key):
        drive = PureWindowsPath(key).drive
        raise InputError(f"{where}: {key} is on the Windows drive {drive}; make paths relative to the list")
    landmarks = _landmarks([row.pop(column, "") for column in LANDMARK_COLUMNS], where)
    return Sample(folder / key.replace("\\", "/"), subject, row, landmarks, key, where)


def _landmarks(cells: Sequence[str], where: str) -> Floats | None:
    if not any(cells):
        return None
    numbers = [
        optional_number(cell, column, where) for cell, column in zip(cells, LANDMARK_COLUMNS, strict=True)
    ]
    if None in numbers[:4]:
        raise InputError(f"{where}: landmarks need all of {', '.join(LANDMARK_COLUMNS[:4])}")
    return np.array(numbers, np.float64).reshape(5, 2)
