"""Train the classifier behind `suitability`, on development people of FairFace and London.

python -m benchmarks.shipping.suitability [--cache DIR]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.data import Row, rows, write_list
from benchmarks.shipping.classical import biover
from biover import System, load, read_image
from biover.media.lists import LANDMARK_COLUMNS
from biover.workers import map_items
from biover_plugins.suitability.check import SHIPPED

FAIRFACE_PEOPLE = 14_000


def labelled(system: System, row: Row) -> dict[str, object]:
    """The row with the detector's landmarks, if it finds a face."""
    found = system.pipeline.detect(read_image(row["path"]))
    landmarks = dict(zip(LANDMARK_COLUMNS, found[0].landmarks.ravel(), strict=True)) if found else {}
    return {"path": row["path"], "subject": row["subject"], **landmarks}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="where to keep the landmarks between runs")
    with tempfile.TemporaryDirectory() as scratch:
        data = (parser.parse_args().cache or Path(scratch)) / "suitability.csv"
        if not data.exists():
            photos = rows("fairface", "development")[-FAIRFACE_PEOPLE:] + rows("london", "development")
            write_list(data, map_items(labelled, load("default"), photos))
        biover("train", SHIPPED.with_suffix(".yaml"), data, "--out", SHIPPED)


if __name__ == "__main__":
    main()
