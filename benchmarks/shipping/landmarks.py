"""Train the correction of YuNet's landmarks on development people. Train `default` after it.

python -m benchmarks.shipping.landmarks
"""

import tempfile
from pathlib import Path

from benchmarks.data import rows, write_list
from benchmarks.shipping.classical import biover
from biover_plugins.yunet.detector import SHIPPED


def main() -> None:
    photos = rows("cfp", "development") + rows("london", "development")
    with tempfile.TemporaryDirectory() as folder:
        entries = ({"path": row["path"], "subject": row["subject"]} for row in photos)
        data = write_list(Path(folder, "photos.csv"), entries)
        biover("train", SHIPPED.with_suffix(".yaml"), data, "--out", SHIPPED)


if __name__ == "__main__":
    main()
