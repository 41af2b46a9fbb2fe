"""python -m benchmarks.door [--people test|development] [liveness|lingering|speed ...]"""

import argparse

import biover
from benchmarks.door import lingering, liveness, speed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["liveness", "lingering", "speed"])
    parser.add_argument("--people", choices=("test", "development"), default="test")
    arguments = parser.parse_args()
    parts = {
        "liveness": lambda: liveness.run(biover.load("door"), arguments.people),
        "lingering": lambda: lingering.run(biover.load("default"), arguments.people),
        "speed": lambda: speed.run(biover.load("default")),
    }
    for part in arguments.parts:
        parts[part]()


if __name__ == "__main__":
    main()
