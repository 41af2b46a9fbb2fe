"""Train `default` on development people, to be calibrated next. Of CFP it keeps only means and covariances.

python -m benchmarks.shipping.default [--cache DIR]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import trials
from benchmarks.data import write_list
from benchmarks.shipping.classical import biover
from biover.loading.system_file import SHIPPED
from biover.media.lists import read_samples


def training_list(folder: Path) -> Path:
    """Each person's clean photos and their simulated CCTV copies, with the data set as the `site`."""
    lists = {"cfp": trials.cfp(folder, "development"), "london": trials.london(folder, "development")}
    entries = [
        {"path": sample.path, "subject": sample.subject, "site": site}
        for site, path in lists.items()
        for sample in read_samples(path)
    ]
    return write_list(folder / "default.csv", entries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="where to keep the simulated probes between runs")
    with tempfile.TemporaryDirectory() as scratch:
        folder = parser.parse_args().cache or Path(scratch)
        biover("train", "default", training_list(folder), "--out", SHIPPED / "default.biover")


if __name__ == "__main__":
    main()
