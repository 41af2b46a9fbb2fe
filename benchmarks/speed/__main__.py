"""Race `default` against OpenCV, then time every feature at its usual size and at ten times that."""

import argparse
import contextlib
import logging
import os
import platform
import tempfile
from pathlib import Path

import cv2
import joblib

from benchmarks.speed import growth, precision, race
from benchmarks.speed.features import FEATURES
from benchmarks.speed.inputs import Inputs
from biover.components.models import models_folder
from biover.inference import runtime

PARTS = ("race", "start", "precision", "growth")
ROWS = list(dict.fromkeys([*race.ROWS, *FEATURES]))


def machine() -> str:
    name = Path("/proc/cpuinfo").read_text().partition("model name\t: ")[2].partition("\n")[0]
    limits = " ".join(f"{key}={value}" for key, value in os.environ.items() if "_THREADS" in key)
    return (
        f"{name or platform.machine()}, {joblib.cpu_count()} cores. biover in {runtime.precision()}. "
        f"OpenCV {cv2.__version__} in f32, on {cv2.getNumThreads()} threads. Limits: {limits or 'none'}."
    )


def report(only: list[str], inputs: Inputs, quick: bool) -> None:
    """A row's name picks it in both tables, unless a part is named too."""
    named = [name for name in only if name in ROWS]
    parts = [name for name in only if name in PARTS] or (["race", "growth"] if named else PARTS)
    size, rows = race.QUICK if quick else race.Size(), named or ROWS
    print(machine())
    if "race" in parts and (names := [name for name in race.ROWS if name in rows]):
        race.run(names, inputs, size)
    if "start" in parts:
        race.start_up(inputs, size)
    if "precision" in parts:
        precision.cross(inputs, 2 if quick else 30)
    if "growth" in parts:
        growth.run([name for name in FEATURES if name in rows], inputs, [1] if quick else [1, 10])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    names = [*PARTS, *ROWS]
    parser.add_argument("--only", nargs="+", default=[], choices=names, metavar="NAME", help=", ".join(names))
    parser.add_argument("--cache", type=Path, metavar="DIR", help="where to keep the inputs between runs")
    parser.add_argument("--quick", action="store_true", help="only check that it runs, on very little")
    options = parser.parse_args()
    logging.getLogger("biover").setLevel(logging.ERROR)
    for variable in ("PYTHONDONTWRITEBYTECODE", "BIOVER_KEY", "BIOVER_NEW_KEY"):
        os.environ.pop(variable, None)
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Inputs((options.cache or Path(scratch, "inputs")).resolve())
        os.environ.update(
            BIOVER_KEY_DIR=str(Path(scratch, "keys")), BIOVER_MODELS=str(models_folder().resolve())
        )
        with contextlib.chdir(scratch):
            report(options.only, inputs, options.quick)


if __name__ == "__main__":
    main()
