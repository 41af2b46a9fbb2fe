"""The offline systems' figures on test people, with detection included and failures counted.

python -m benchmarks.embedded [--cache DIR] [--only SECTION] [SYSTEM ...]
"""

import argparse
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import biover
from benchmarks import trials
from benchmarks.data import DATA, rows, write_list
from benchmarks.labels import with_landmarks
from benchmarks.reporting import milliseconds, table
from biover.evaluation.wording import percent
from biover.media import open_clip
from biover.media.lists import read_samples

SYSTEMS = ("embedded", "classical", "wong2009", "wong2009-frontal", "default")


def accuracy(systems: Sequence[biover.System], folder: Path) -> None:
    lists = {
        "London": trials.london(folder, "test", sizes=(None, 56)),
        "London, given eye and mouth positions": _with_positions(folder),
        "CFP": trials.cfp(folder, "test"),
    }
    for title, path in lists.items():
        columns: dict[str, list[object]] = {}
        for system in systems:
            breakdowns = biover.evaluate(system, path).breakdowns
            groups = next(one.groups for one in breakdowns if one.column == "condition")
            figures = [{name: one.value for name, one in group.figures.items()} for group in groups.values()]
            columns["Probes"] = [*groups]
            columns[system.name] = [
                f"{100 * one['eer']:.1f} / {percent(one['far'])} / {1 - one['frr']:.0%}" for one in figures
            ]
        table(f"{title}: EER (%) / strangers accepted / holders accepted", columns)


def _with_positions(folder: Path) -> Path:
    if not (path := folder / "london-test-positions.csv").exists():
        samples = read_samples(trials.london(folder, "test", sizes=(None,)))
        listed = ({"path": str(one.path), "subject": one.subject, **one.labels} for one in samples)
        write_list(path, (with_landmarks(row, without="nose") for row in listed))
    return path


def detection(systems: Sequence[biover.System], folder: Path) -> None:
    index = rows("london", "test") + rows("pointing04", "test")
    yaws = sorted({abs(int(row["yaw"])) for row in index})
    columns: dict[str, list[object]] = {"Yaw": [*yaws]}
    counts = np.array([len(systems[0].pipeline.detect(biover.read_image(row["path"]))) for row in index])
    at = [counts[[abs(int(row["yaw"])) == yaw for row in index]] for yaw in yaws]
    columns["Photos"] = [len(one) for one in at]
    columns["None found (%)"] = [100 * float(np.mean(one == 0)) for one in at]
    columns["More than one (%)"] = [100 * float(np.mean(one > 1)) for one in at]
    table(f"{systems[0].name}'s detector on London and Pointing'04", columns)
    probes = [one for one in read_samples(trials.cfp(folder, "test")) if one.labels["role"] == "probe"]
    missed = sum(not systems[0].pipeline.detect(biover.read_image(one.path)) for one in probes)
    print(f"\nIt finds no face in {missed} of CFP's {len(probes):,} probes.")


def speed(systems: Sequence[biover.System], folder: Path) -> None:
    generator = biover.load_generator()
    passport = generator.render(generator.face(0)).image
    with open_clip(DATA / "videos" / "one-by-one-person-detection.mp4") as clip:
        room = np.asarray(cv2.resize(next(iter(clip)).pixels(), (1920, 1080)), np.uint8)

    def scene(width: int) -> biover.Image:
        person, picture = generator.render(generator.face(0), width).image, room.copy()
        picture[200 : 200 + len(person), 800 : 800 + width] = person
        return picture

    probes = {
        "a passport photo": passport,
        "1080p, 200 px face": scene(290),
        "1080p, 50 px face": scene(72),
        "1080p, no face": room,
    }
    columns: dict[str, list[object]] = {"CPU ms": ["enrol", *(f"verify {name}" for name in probes)]}
    for system in systems:
        template = system.enrol(passport)
        jobs: list[Callable[[], object]] = [
            partial(system.enrol, passport),
            *(partial(system.verify, template, one) for one in probes.values()),
        ]
        columns[system.name] = [round(milliseconds(job, 5)) for job in jobs]
    table("Speed, from decoded pictures", columns)


SECTIONS: dict[str, Callable[[Sequence[biover.System], Path], None]] = {
    section.__name__: section for section in (accuracy, detection, speed)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", default=SYSTEMS)
    parser.add_argument("--cache", type=Path, help="where to keep the simulated probes between runs")
    parser.add_argument("--only", choices=SECTIONS)
    arguments = parser.parse_args()
    systems = [biover.load(name) for name in arguments.systems]
    with tempfile.TemporaryDirectory() as scratch:
        for name in [arguments.only] if arguments.only else SECTIONS:
            SECTIONS[name](systems, arguments.cache or Path(scratch))


if __name__ == "__main__":
    main()
