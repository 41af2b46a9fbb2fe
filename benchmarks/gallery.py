"""Is an acknowledged enrolment ever lost, and is a large gallery slower? `python -m benchmarks.gallery`."""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

import biover
from benchmarks import writers
from benchmarks.data import DATA
from biover.gallery import Enrolment, Entry, Gallery

PHOTO, PROBE = DATA / "london/neutral_front/001_03.jpg", DATA / "london/smiling_front/001_08.jpg"


def durability(folder: Path, small_disk: Path | None) -> None:
    fingerprint = biover.load().fingerprint
    full = str((small_disk or folder) / "full.db")
    trials: dict[str, tuple[str, Callable[[str, str], writers.Ledger]]] = {
        "200 `kill -9`s": (str(folder / "killed.db"), partial(writers.kill_writers, kills=200)),
        "Full disk": (full, partial(writers.fill_disk, limit=None if small_disk else 20 << 20)),
        "8 writers": (str(folder / "raced.db"), partial(writers.race_writers, writers=8, each=100)),
    }
    print("| Trial | Acknowledged | Errors reported | Lost, changed or unsound |\n|---|---|---|---|")
    for name, (location, trial) in trials.items():
        ledger = trial(location, fingerprint)
        faults = ledger.faults(location)
        print(f"| {name} | {ledger.acknowledged:,} | {len(ledger.errors)} | {len(faults)} |")
        for line in ledger.errors + faults:
            print(line, file=sys.stderr)


class _Packed(biover.Template):
    """A template that is serialised once, however often it is stored."""

    to_bytes = cache(biover.Template.to_bytes)


def filled_gallery(path: Path, system: biover.System, size: int) -> Gallery:
    """Ids 0, 1, 2..., each with its own key and a copy of a one-view template, written in large batches."""
    gallery = Gallery.open(path, system, create=True)
    enrolment = Enrolment(_Packed(system.enrol(PHOTO).features.take([0]), system.name, system.fingerprint))
    gallery.store("0", enrolment)
    for start in range(1, size, 20_000):
        with gallery._store.records(write=True) as records:
            rows = [
                records.rows(number + 1, Entry(str(number), datetime.now(UTC), None, ("",), 0), enrolment)
                for number in range(start, min(start + 20_000, size))
            ]
            for table in rows[0]:
                records.connection.execute(table.insert(), [row[table] for row in rows])
    return gallery


def scale(folder: Path, people: int) -> None:
    system, rng = biover.load(), random.Random(0)
    galleries = [(filled_gallery(folder / f"{size}.db", system, size), size) for size in (10, people)]
    verdict = system.verify(system.enrol(PHOTO), PROBE)

    def command(gallery: Gallery, id: str) -> None:
        program = Path(sys.executable).with_name("biover")
        subprocess.run([program, "verify", id, PROBE, "-g", gallery.name], check=True, capture_output=True)

    def row(name: str, job: Callable[[Gallery, str], object], ids: Sequence[Sequence[int]]) -> None:
        """The two galleries take turns, so that both meet the same noise."""
        times = [
            [_ms(job, gallery, str(id)) for (gallery, _), id in zip(galleries, pair, strict=True)]
            for pair in ids
        ]
        small, large = map(statistics.median, zip(*times, strict=True))
        print(f"| {name} | {small:,.2f} | {large:,.2f} | {large / small - 1:+,.1%} |")

    def anyone(count: int) -> list[list[int]]:
        return [[rng.randrange(size) for _, size in galleries] for _ in range(count)]

    print(f"\n| Median, ms | 10 enrolments | {people:,} | Change |\n|---|---|---|---|")
    row("`Gallery.verify`", lambda gallery, id: gallery.verify(id, PROBE), anyone(300))
    row(
        "of which the gallery",
        lambda gallery, id: gallery.record(gallery.reference(id), verdict),
        anyone(1000),
    )
    row("`biover verify`, cold", command, anyone(7))
    row("`Gallery.enrol`", lambda gallery, id: gallery.enrol(id, PHOTO), [(-n, -n) for n in range(1, 20)])
    row("`Gallery.erase`", Gallery.erase, [(n, n) for n in range(3)])


def _ms(job: Callable[[Gallery, str], object], gallery: Gallery, id: str) -> float:
    start = time.perf_counter()
    job(gallery, id)
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["durability", "scale"])
    parser.add_argument("--people", type=int, default=1_000_000)
    parser.add_argument("--small-disk", type=Path, help="a tmpfs to fill, in place of a limit on file size")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("BIOVER_KEY", None)
        os.environ["BIOVER_KEY_DIR"] = folder
        if arguments.only != "scale":
            durability(Path(folder), arguments.small_disk)
        if arguments.only != "durability":
            scale(Path(folder), arguments.people)


if __name__ == "__main__":
    main()
