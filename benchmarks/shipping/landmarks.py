"""Train the correction of YuNet's landmarks on openly licensed photos. Train `default` after it.

python -m benchmarks.shipping.landmarks
"""

import tempfile
from pathlib import Path

from benchmarks.data import Row, rows, write_list
from benchmarks.shipping.classical import biover
from biover import Condition, System, load, read_image
from biover.toolkit import with_margin
from biover_plugins.detection.yunet import SHIPPED

EACH = 2000  # of FairFace's frontal faces, and of its turned ones; a ridge regression gains little from more
TURNED, MIN_SHARPNESS = 42, 0.72


def _condition(system: System, row: Row) -> Condition | None:
    photo = with_margin(read_image(row["path"]), 32)
    found = system.pipeline.detect(photo)
    return system.pipeline.align(photo, found[:1])[0].condition if found else None


def chosen() -> list[Row]:
    """Sharp faces give the best labels. Few are turned, and those are the harder to place."""
    system, frontal, turned = load(), list[Row](), list[Row]()
    for row in rows("fairface", "development"):
        if (condition := _condition(system, row)) and condition.sharpness >= MIN_SHARPNESS:
            (turned if abs(condition.yaw) > TURNED else frontal).append(row)
    return frontal[:EACH] + turned[:EACH]


def main() -> None:
    photos = chosen() + rows("london", "development")
    with tempfile.TemporaryDirectory() as folder:
        entries = ({"path": row["path"], "subject": row["subject"]} for row in photos)
        data = write_list(Path(folder, "photos.csv"), entries)
        biover("train", SHIPPED.with_suffix(".yaml"), data, "--out", SHIPPED)


if __name__ == "__main__":
    main()
