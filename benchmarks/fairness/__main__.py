"""How often like strangers pass, on people who were not used to train, tune or calibrate.

python -m benchmarks.fairness [--config SYSTEM] [--people N] [--no-peer] [groups|sets|traits|clips ...]
"""

import argparse

import biover
from benchmarks.fairness import groups, traits
from benchmarks.peer import Peer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["groups", "sets", "traits", "clips"])
    parser.add_argument("--config", default="default")
    parser.add_argument("--people", type=int, help="at most this many of FairFace's 4,000 test people")
    parser.add_argument("--no-peer", action="store_true", help="leave OpenCV out")
    arguments = parser.parse_args()
    system, peer = biover.load(arguments.config), None if arguments.no_peer else Peer(tuned=True)
    print(f"{system.name} at a target FMR of {system.target_fmr:.1%}. Rates are in percent.")
    parts = {
        "groups": lambda: groups.fairface(system, peer, arguments.people),
        "sets": lambda: groups.other_sets(system, peer),
        "traits": lambda: traits.run(system),
        "clips": lambda: groups.clips(system),
    }
    for part in arguments.parts:
        parts[part]()


if __name__ == "__main__":
    main()
