"""`default` and the peer on the same files, in turns."""

import functools
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import biover
from benchmarks.peer import Peer
from benchmarks.speed import rival
from benchmarks.speed.inputs import FPS, Inputs
from benchmarks.speed.measuring import command, duration, heading, row

Result = TypeVar("Result")
Other = TypeVar("Other")
Lap = list[tuple[float, Result]]  # seconds, and what came of them

PEER_MATCH = 0.363  # the cosine threshold in OpenCV's recipe


@dataclass(frozen=True)
class Size:
    people: int = 8
    rounds: int = 25
    clips: int = 3
    frames: int = 3 * FPS
    references: int = 125
    images: int = 4000
    launches: int = 7


QUICK = Size(people=2, rounds=1, clips=1, frames=10, references=4, images=16, launches=1)


class Race:
    def __init__(self, inputs: Inputs, size: Size, system: str = "default") -> None:
        self.inputs, self.size = inputs, size
        self.system, self.peer = biover.load(system), Peer()
        self.passports = [inputs.passport(person) for person in range(size.people)]
        self.templates = [self.system.enrol(passport) for passport in self.passports]
        self.references = [self.peer.embed(passport) for passport in self.passports]

    def stills(self, name: str, probe: Callable[[int], Path]) -> None:
        probes = [probe(person) for person in range(self.size.people)]
        self._verify(name, probes, self.size.rounds)

    def clip(self) -> None:
        # Each shows the next person, so no match can end the reading early.
        clips = [self.inputs.clip(person + 1, self.size.frames) for person in range(self.size.clips)]
        self._verify(f"1080p clip of a stranger, {self.size.frames} frames", clips, 1)

    def evaluate(self) -> None:
        trials = self.inputs.trials(self.size.references, self.size.images)

        def ours(_: int) -> float:
            biover.save_evaluations("evaluation", evaluation := biover.evaluate(self.system, trials))
            return evaluation.overall.figures["eer"].value

        laps = _lap(ours, 1), _lap(lambda _: rival.evaluate(self.peer, trials), 1)
        results = f"EER {laps[0][0][1]:.1%} and {laps[1][0][1]:.1%}"
        _report(f"`evaluate`, {self.size.images:,} images", *laps, results)

    def enrol(self) -> None:
        ours, theirs = _in_turns(
            lambda person: self.system.enrol(self.passports[person]),
            lambda person: self.peer.embed(self.passports[person]),
            self.size.people,
            self.size.rounds,
        )
        stored = statistics.median(len(template.to_bytes()) for template in self.templates)
        plain = max(reference.nbytes for reference in self.references if reference is not None)
        _report("Enrol a passport photo", ours, theirs, f"{stored:,.0f} and {plain:,} bytes")

    def _verify(self, name: str, probes: Sequence[Path], rounds: int) -> None:
        ours, theirs = _in_turns(
            lambda person: self.system.verify(self.templates[person], probes[person]),
            lambda person: rival.verify(self.peer, self.references[person], probes[person]),
            len(probes),
            rounds,
        )
        verdicts = [verdict for _, verdict in ours[: len(probes)]]
        scores = [score for _, score in theirs[: len(probes)] if score is not None]
        found = f"{sum(verdict.score is not None for verdict in verdicts)} and {len(scores)}"
        matches = sum(verdict.outcome is biover.Outcome.MATCH for verdict in verdicts)
        matched = f"{matches} and {sum(score >= PEER_MATCH for score in scores)}"
        _report(name, ours, theirs, f"of {len(probes)}: found {found}, matched {matched}")


def _lap(job: Callable[[int], Result], people: int) -> Lap[Result]:
    lap = []
    for person in range(people):
        start = time.perf_counter()
        result = job(person)
        lap.append((time.perf_counter() - start, result))
    return lap


def _in_turns(
    ours: Callable[[int], Result], theirs: Callable[[int], Other], people: int, rounds: int
) -> tuple[Lap[Result], Lap[Other]]:
    """A turn is a whole round, since a side's idle threads spin for a while after each call."""
    ours(0), theirs(0)
    first: Lap[Result] = []
    second: Lap[Other] = []
    for _ in range(rounds):
        first += _lap(ours, people)
        second += _lap(theirs, people)
    return first, second


def _report(name: str, ours: Lap[Result], theirs: Lap[Other], results: str) -> None:
    first, second = statistics.median(one[0] for one in ours), statistics.median(one[0] for one in theirs)
    row(name, duration(first), duration(second), f"{second / first:.2f}×", results)


ROWS: dict[str, Callable[[Race], None]] = {
    "crop": lambda race: race.stills("Verify a small crop", race.inputs.crop),
    "embedded": lambda race: Race(race.inputs, race.size, "embedded").stills(
        "The same with `embedded`", race.inputs.crop
    ),
    "photo": lambda race: race.stills("Verify a 675 px photo", race.inputs.photo),
    "1080p": lambda race: race.stills(
        "Verify a 1080p frame", functools.partial(race.inputs.frame, height=1080)
    ),
    "4k": lambda race: race.stills("Verify a 4K frame", functools.partial(race.inputs.frame, height=2160)),
    "clip": Race.clip,
    "evaluate": Race.evaluate,
    "enrol": Race.enrol,
}


def run(names: Sequence[str], inputs: Inputs, size: Size) -> None:
    race = Race(inputs, size)
    heading("Warm", "biover", "OpenCV", "Speed-up", "Results of each")
    for name in names:
        ROWS[name](race)


def start_up(inputs: Inputs, size: Size) -> None:
    """Each command's first run is left out: it writes the compiled models and the .pyc files."""
    command(["enrol", "ann", inputs.passport(0), "--gallery", "cold.db"])
    heading("Whole process", "Time", "Peak memory")
    for name, line in (
        ("`biover verify`, 675 px photo", ["verify", "ann", inputs.photo(0), "-g", "cold.db"]),
        ("`biover --help`", ["--help"]),
    ):
        _, *costs = (command(line) for _ in range(1 + size.launches))
        seconds, most = statistics.median(cost.seconds for cost in costs), max(cost.peak for cost in costs)
        row(name, duration(seconds), f"{most / 1e6:.0f} MB")
