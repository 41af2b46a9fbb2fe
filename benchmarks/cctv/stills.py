"""Stills: CFP in eight conditions, damage that nothing was tuned on, and the two studio sets."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

import biover
from benchmarks import trials
from benchmarks.cctv import ablation
from benchmarks.data import Row, rows, write_list
from benchmarks.fairness.pairs import enrol
from benchmarks.peer import Peer
from benchmarks.speed.measuring import heading, row
from biover import Capture, Floats, System, Template, read_image
from biover.evaluation import metrics
from biover.evaluation.acquisition import acquire
from biover.evaluation.comparisons import compare_all
from biover.evaluation.trials import Trials
from biover.simulation.cctv import DAMAGES, simulate_probe

POINTING_FACE_HEIGHT = 150

Metric = Callable[[Floats, Floats], float]


def fnmr(non_mated: Floats, mated: Floats) -> float:
    return metrics.fnmr_at_fmr(non_mated, mated, 0.001)


@dataclass(frozen=True, eq=False)
class Contest:
    """Both systems' scores on one trial list. A failure is NaN, which counts as the lowest score."""

    trials: Trials
    captures: Sequence[Capture]
    ours: Floats
    theirs: Floats

    @classmethod
    def on(cls, path: Path, system: System, peer: Peer) -> Self:
        listed = Trials.read(path)
        acquired = acquire(system, listed)
        references, probes = (
            np.stack(
                [
                    np.full(128, np.nan) if (one := peer.embed(entry[0].path)) is None else one
                    for entry in side
                ]
            )
            for side in (listed.references, listed.probes)
        )
        ours = compare_all(system, acquired, listed.people, system.target_fmr).score
        return cls(listed, acquired.captures, ours, references @ probes.T)

    def conditions(self) -> dict[str, NDArray[np.bool_]]:
        labels = np.array([probe[0].labels["condition"] for probe in self.trials.probes])
        return {label: labels == label for label in dict.fromkeys(labels.tolist())}

    def rates(self, scores: Floats, metric: Metric = metrics.eer) -> Floats:
        """In percent, for each condition."""
        mated = self.trials.mated
        return 100 * np.array(
            [metric(scores[~mated & c], scores[mated & c]) for c in self.conditions().values()]
        )

    def print_rows(self, prefix: str = "") -> None:
        columns = (
            self.rates(side, metric) for metric in (metrics.eer, fnmr) for side in (self.ours, self.theirs)
        )
        for name, ours, theirs, *rejected in zip(self.conditions(), *columns, strict=True):
            ratio = f"{ours / theirs:.2f}" if theirs else ""
            row(prefix + name, f"{ours:.1f}", f"{theirs:.1f}", ratio, *(f"{rate:.0f}" for rate in rejected))


def _heading() -> None:
    heading("Probes", "EER", "OpenCV's", "Ratio", "FNMR at 0.1% FMR", "OpenCV's")


def cfp(system: System, peer: Peer, folder: Path, people: trials.People) -> None:
    contest = Contest.on(trials.cfp(folder, people), system, peer)
    _heading()
    contest.print_rows()
    small = [not name.endswith("clean") for name in contest.conditions()]
    theirs = contest.rates(contest.theirs)
    heading("Step", *contest.conditions(), "Ratio")
    photos = [entry[0].path for entry in contest.trials.references]
    for name, scores in [
        ("OpenCV, tuned", contest.theirs),
        *ablation.steps(system, photos, contest.captures),
    ]:
        rates = contest.rates(scores)
        row(name, *(f"{rate:.1f}" for rate in rates), f"{np.exp(np.log((rates / theirs)[small]).mean()):.2f}")


def damaged(system: System, peer: Peer, folder: Path, people: trials.People) -> None:
    _heading()
    for damage in DAMAGES:
        listed = trials.cfp(folder, people, probes=3, sizes=[36], damage=[damage])
        Contest.on(listed, system, peer).print_rows(f"{damage}, ")


def others(system: System, peer: Peer, folder: Path, people: trials.People) -> None:
    _heading()
    Contest.on(trials.london(folder, people), system, peer).print_rows("London, ")
    Contest.on(
        write_list(folder / "looking-down.csv", _looking_down(folder, people)), system, peer
    ).print_rows("Pointing'04, ")


def turned(system: System, _: Peer, folder: Path, people: trials.People) -> None:
    """Each probe as it is, and at one of the other three quarter turns."""
    listed = Trials.read(trials.cfp(folder, people, probes=1))
    templates = {entry[0].subject: enrol(system, read_image(entry[0].path)) for entry in listed.references}
    outcomes = defaultdict(list)
    for number, (probe, *_rest) in enumerate(listed.probes):
        if isinstance(template := templates[probe.subject], Template):
            image = read_image(probe.path)
            pictures = image, np.ascontiguousarray(np.rot90(image, 1 + number // 8 % 3))
            outcomes[probe.labels["condition"]].append(
                [system.verify(template, one).outcome for one in pictures]
            )
    heading("Probes", "Accepted, upright", "Accepted, turned", "No match, upright", "No match, turned")
    for name, pairs in outcomes.items():
        shares = (
            share
            for outcome in ("match", "no_match")
            for share in np.mean(np.array(pairs) == outcome, axis=0)
        )
        row(name, *(f"{share:.0%}" for share in shares))


def pointing_references(people: trials.People) -> list[Row]:
    index = rows("pointing04", people)
    return [one for one in index if (one["series"], one["yaw"], one["pitch"]) == ("1", "0", "0")]


def _looking_down(folder: Path, people: trials.People) -> Iterable[Row]:
    """The first series' frontals against the second series, turned by up to 45 degrees."""
    yield from ({**one, "role": "reference"} for one in pointing_references(people))
    for pitch in ("-15", "-30"):
        for one in rows("pointing04", people):
            if (one["series"], one["pitch"]) == ("2", pitch) and abs(int(one["yaw"])) <= 45:
                yield from _at_sizes(one, folder)


def _at_sizes(photo: Row, folder: Path) -> Iterator[Row]:
    for size in (56, 36, 24):
        path = folder / "pointing04" / str(size) / Path(photo["path"]).name
        rng = np.random.default_rng([zlib.crc32(path.name.encode()), size])
        biover.write_atomically(
            path, simulate_probe(biover.read_image(photo["path"]), POINTING_FACE_HEIGHT, size, rng)
        )
        yield {**photo, "path": str(path), "role": "probe", "condition": f"down {photo['pitch'][1:]}, {size}"}
