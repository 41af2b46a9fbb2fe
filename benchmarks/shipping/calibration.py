"""Give the shipped systems their cohorts and calibrations, from development people. Fingerprints stay.

python -m benchmarks.shipping.calibration [--cache DIR] [SYSTEM ...]
"""

import argparse
import tempfile
from pathlib import Path

import biover
from benchmarks import trials
from benchmarks.data import group, rows, write_list
from benchmarks.shipping.classical import COVARIANCE_PEOPLE, SYSTEMS
from biover.loading.system_file import SHIPPED
from biover.media.lists import read_samples

CLASSICAL_PEOPLE = 7000  # of FairFace; these systems tell too few people apart to gain from more


def trial_list(folder: Path, name: str) -> Path:
    """CFP alone: pairs across two data sets are too easy to tell apart, and would lower the threshold."""
    probes = 4 if name in SYSTEMS else None
    lists = trials.cfp(folder, "development", probes=probes), trials.bursts(folder, "development", frames=4)
    entries = [
        {"path": sample.path, "subject": sample.subject, **sample.labels}
        for sample in read_samples(trials.joined(folder / "calibration.csv", *lists))
        if name not in SYSTEMS or sample.subject not in COVARIANCE_PEOPLE
    ]
    return write_list(folder / f"{name}-calibration.csv", entries)


def strangers_list(folder: Path, name: str) -> Path:
    """FairFace's labels only say who is compared with whom. London stands for studio portraits."""
    fairface = rows("fairface", "development")[: CLASSICAL_PEOPLE if name in SYSTEMS else None]
    entries = [{"path": row["path"], "subject": row["subject"], "group": group(row)} for row in fairface]
    london = sorted(
        rows("london", "development"), key=lambda row: (abs(int(row["yaw"])), row["yaw"], row["expression"])
    )
    entries += [{"path": row["path"], "subject": row["subject"], "site": "london"} for row in london]
    return write_list(folder / f"{name}-strangers.csv", entries)


def ship(folder: Path, name: str) -> None:
    start = biover.load(name)
    start.pipeline.normaliser.restore({})
    system = biover.calibrate(start, trial_list(folder, name), strangers=strangers_list(folder, name))
    system.save(SHIPPED / f"{name}.biover")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", default=["default", "embedded", *SYSTEMS])
    parser.add_argument("--cache", type=Path, help="where to keep the simulated probes between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.systems:
            ship(arguments.cache or Path(scratch), name)


if __name__ == "__main__":
    main()
