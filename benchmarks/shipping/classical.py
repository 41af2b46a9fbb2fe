"""Train `classical`, `wong2009` and `wong2009-frontal` on development people, to be calibrated next.

python -m benchmarks.shipping.classical [--cache DIR] [SYSTEM ...]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.data import Row, rows, write_list
from benchmarks.labels import with_landmarks
from biover.loading.system_file import SHIPPED

SYSTEMS = ("classical", "wong2009", "wong2009-frontal")
COLUMNS = ("path", "subject", "yaw", "pitch", "series", "expression")

#: These CFP people give `classical` a mean and covariances for its frontal features. The rest calibrate.
COVARIANCE_PEOPLE = {f"cfp/{number:03}" for number in range(1, 51)}


def studio(most_pitch: int) -> list[Row]:
    index = rows("london", "development") + rows("pointing04", "development")
    return [
        {column: row.get(column, "") for column in COLUMNS}
        for row in index
        if abs(int(row.get("pitch", 0))) <= most_pitch
    ]


def finder(folder: Path) -> Path:
    """A system whose detector and aligner are trained. The others start from it, and keep those."""
    data, out = folder / "landmarks.csv", folder / "finder.biover"
    if not data.exists():
        write_list(data, map(with_landmarks, studio(30)))
    if not out.exists():
        biover("train", "classical", data, "--out", out)
    return out


def training_list(folder: Path, system: str) -> Path:
    """It gives no landmarks, so that each stage learns from faces as the shipped detector finds them."""
    entries = studio(15)
    if system == "classical":
        cfp = [row for row in rows("cfp", "development") if row["subject"] in COVARIANCE_PEOPLE]
        entries += [
            {"path": row["path"], "subject": row["subject"]} for row in cfp if row["view"] == "frontal"
        ]
    else:
        # In a profile the eyes all but coincide, so an alignment by them means nothing.
        entries = [row for row in entries if abs(int(row["yaw"])) <= 60]
    return write_list(folder / f"{system}.csv", entries)


def ship(folder: Path, system: str) -> None:
    config = folder / f"{system}.yaml"
    config.write_text(f"extends: {finder(folder).name}\n{(SHIPPED / config.name).read_text()}")
    biover("train", config, training_list(folder, system), "--out", SHIPPED / f"{system}.biover")


def biover(*arguments: object) -> None:
    subprocess.run([Path(sys.executable).with_name("biover"), *map(str, arguments)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", default=SYSTEMS)
    parser.add_argument("--cache", type=Path, help="where to keep labels, probes and the trained detector")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for system in arguments.systems:
            ship(arguments.cache or Path(scratch), system)


if __name__ == "__main__":
    main()
