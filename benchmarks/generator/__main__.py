"""Print each section of docs/results/generator.md, or those named."""

import argparse

from benchmarks.generator.augmenter import augmenter
from benchmarks.generator.evolution import evolution, monotony
from benchmarks.generator.fidelity import fidelity
from benchmarks.generator.identities import identities
from benchmarks.generator.leakage import ages, leakage
from benchmarks.generator.speed import speed
from benchmarks.reporting import print_rows

SECTIONS = {
    one.__name__: one for one in (fidelity, identities, monotony, evolution, leakage, ages, augmenter, speed)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SECTIONS, action="append")
    for name in parser.parse_args().only or SECTIONS:
        print_rows(name.capitalize(), SECTIONS[name]())


if __name__ == "__main__":
    main()
