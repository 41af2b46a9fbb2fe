"""python -m benchmarks.cctv [--only stills damage others turns clips] [--people development] [--cache DIR]"""

import argparse
import tempfile
from pathlib import Path

import biover
from benchmarks.cctv import clips, stills
from benchmarks.peer import Peer

PARTS = {
    "stills": stills.cfp,
    "damage": stills.damaged,
    "others": stills.others,
    "turns": stills.turned,
    "clips": clips.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument(
        "--people", choices=("test", "development"), default="test", help="tune on the second"
    )
    parser.add_argument("--cache", type=Path, help="where to keep the simulated probes between runs")
    arguments = parser.parse_args()
    system, peer = biover.load(), Peer(tuned=True)
    with tempfile.TemporaryDirectory() as scratch:
        for part in arguments.only:
            PARTS[part](system, peer, arguments.cache or Path(scratch), arguments.people)


if __name__ == "__main__":
    main()
