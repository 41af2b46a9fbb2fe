"""Train and calibrate `default` on development people. Of CFP it keeps only means and covariances.

python -m benchmarks.shipping.default [--cache DIR]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import trials
from benchmarks.data import write_list
from benchmarks.shipping.classical import biover
from biover.loading.systems import SHIPPED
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


def calibration_list(folder: Path) -> Path:
    """CFP alone: pairs across two data sets are too easy to tell apart, and would lower the threshold."""
    lists = trials.cfp(folder, "development", probes=4), trials.bursts(folder, "development", frames=4)
    return trials.joined(folder / "default-calibration.csv", *lists)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="where to keep the simulated probes between runs")
    with tempfile.TemporaryDirectory() as scratch:
        folder = parser.parse_args().cache or Path(scratch)
        trained = folder / "default.biover"
        biover("train", "default", training_list(folder), "--out", trained)
        biover("calibrate", calibration_list(folder), "--config", trained, "--out", SHIPPED / trained.name)


if __name__ == "__main__":
    main()
