"""Race `default` against OpenCV, then time every feature at its usual size and at ten times that."""

import argparse
import contextlib
import logging
import os
import tempfile
from pathlib import Path

import cv2
import joblib

from benchmarks.speed import growth, race
from benchmarks.speed.features import FEATURES
from benchmarks.speed.inputs import Inputs
from biover_plugins.neural import engine

PARTS = ("race", "start", "growth")
ROWS = list(dict.fromkeys([*race.ROWS, *FEATURES]))


def machine() -> str:
    facts = Path("/proc/cpuinfo").read_text().partition("model name")[2]
    settings = engine._settings(engine.openvino().Core())
    threads = [f"{name}={value}" for name, value in os.environ.items() if "_THREADS" in name]
    return (
        f"{facts.splitlines()[0].strip(': ' + chr(9))}, {joblib.cpu_count()} cores. "
        f"biover in {settings['INFERENCE_PRECISION_HINT']}; OpenCV {cv2.__version__} in f32, "
        f"on {cv2.getNumThreads()} threads. {' '.join(threads)}"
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
        os.environ["BIOVER_KEY_DIR"] = str(Path(scratch, "keys"))
        with contextlib.chdir(scratch):
            report(options.only, inputs, options.quick)


if __name__ == "__main__":
    main()
