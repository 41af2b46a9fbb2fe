"""The public data sets, and the one split by person that all shipped state and figures follow."""

import csv
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

DATA = Path(os.environ.get("BIOVER_DATA") or Path(__file__).parents[2] / "shared" / "data")
FOLDS = 3

Row = dict[str, str]


def rows(dataset: str, people: Literal["development", "test", "all"] = "all") -> list[Row]:
    """A data set's index, with absolute paths, ids such as `london/001`, and each person's `fold`.

    Fold 0 is the test people: every third of London and Pointing'04, the second half of CFP, all of ORL,
    and those that FairFace's index sets aside.
    """
    with (DATA / dataset / "index.csv").open(newline="") as file:
        index = list(csv.DictReader(file))
    subjects = sorted({row["subject"] for row in index})
    folds = {subject: _fold(dataset, rank, len(subjects)) for rank, subject in enumerate(subjects)}
    folds |= {row["subject"]: int(row["split"] != "test") for row in index if "split" in row}
    return [
        {
            **row,
            "path": str(DATA / dataset / row["path"]),
            "subject": f"{dataset}/{row['subject']}",
            "fold": str(folds[row["subject"]]),
        }
        for row in index
        if people == "all" or (folds[row["subject"]] == 0) == (people == "test")
    ]


def group(row: Row) -> str:
    """Of a FairFace photo: a band for children, and for adults one gender and ethnicity."""
    return row["age"] if row["age"] in ("0-2", "3-9", "10-19") else f"{row['ethnicity']} {row['gender']}"


def _fold(dataset: str, rank: int, count: int) -> int:
    if dataset == "cfp":
        return int(rank < count // 2)
    return 0 if dataset == "orl" else rank % FOLDS


def write_list(path: Path, entries: Iterable[Mapping[str, object]]) -> Path:
    entries = list(entries)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for entry in entries for key in entry)))
        writer.writeheader()
        writer.writerows(entries)
    return path
