"""H.264 clips of a head that turns from one profile to the other, 24 to 36 px high."""

import functools
import itertools
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

import biover
from benchmarks import trials
from benchmarks.cctv.stills import POINTING_FACE_HEIGHT, pointing_references
from benchmarks.data import Row, rows
from benchmarks.peer import Peer
from benchmarks.speed.measuring import heading, row
from biover import Floats, Image, System
from biover.evaluation import metrics
from biover.simulation.cctv import simulate_probe
from biover.verification.decision import Decisions
from biover.workers import map_items
from tests.support.clips import write_clip

SIDE = 112  # px for each person; the tuned peer enlarges a frame this small, which suits it
FRAMES, LONG = 26, 20  # in one turn; and the turns in a long clip


@dataclass(frozen=True)
class Turn:
    subject: str
    photos: tuple[str, ...]
    face_height: float

    @functools.cached_property
    def views(self) -> list[Image]:
        """One camera throughout: the same size, blur and colour in every view."""
        seed = zlib.crc32(Path(self.photos[0]).name.encode())
        images = map(biover.read_image, self.photos)
        probes = (
            simulate_probe(one, self.face_height, 24 + seed % 13, np.random.default_rng(seed))
            for one in images
        )
        return list(map(biover.read_image, probes))

    def frame(self, index: int) -> Image:
        """The head turns to and fro, and sways."""
        phase = abs((index + FRAMES) % (2 * FRAMES) - FRAMES) / (FRAMES + 1)
        view = self.views[int(phase * len(self.views))]
        shift = (SIDE - np.array(view.shape[1::-1])) / 2 + (6 * np.sin(index / 7), 2 * np.sin(index / 3))
        matrix = np.column_stack([np.eye(2), shift])
        return np.asarray(cv2.warpAffine(view, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE))


def _turns(photos: list[Row], face_height: float) -> Iterator[Turn]:
    def clip(photo: Row) -> tuple[str, str]:
        return photo["subject"], photo.get("pitch", "")

    ordered = sorted(photos, key=lambda photo: (clip(photo), int(photo["yaw"])))
    for (subject, _), own in itertools.groupby(ordered, clip):
        yield Turn(subject, tuple(photo["path"] for photo in own), face_height)


def _sets(people: trials.People) -> dict[str, tuple[list[Row], list[Turn]]]:
    """Each set's clips, and the references of both, since Pointing'04 alone has too few strangers."""
    london, pointing = rows("london", people), rows("pointing04", people)
    references = [one for one in london if (one["yaw"], one["expression"]) == ("0", "neutral")]
    references += pointing_references(people)
    down = [one for one in pointing if one["series"] == "2" and int(one["pitch"]) <= 0]
    smiling = [one for one in london if one["expression"] == "smiling"]
    return {
        "Pointing'04": (references, list(_turns(down, POINTING_FACE_HEIGHT))),
        "London": (references, list(_turns(smiling, trials.LONDON_FACE_HEIGHT))),
    }


def _write(folder: Path, turns: Sequence[Turn], repeats: int) -> Path:
    name = "+".join(Path(turn.photos[0]).stem for turn in turns)
    path, rng = folder / "clips" / f"{name}x{repeats}.mp4", np.random.default_rng(0)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        frames = (np.hstack([turn.frame(index) for turn in turns]) for index in range(FRAMES * repeats))
        write_clip(
            path,
            (np.clip(one + rng.normal(0, 2, one.shape), 0, 255).astype(np.uint8) for one in frames),
            crf=26,
        )
    return path


def run(system: System, peer: Peer, folder: Path, people: trials.People) -> None:
    sets = _sets(people)
    heading("Clips", "FNMR at 1% FMR", "OpenCV's best frame", "FNMR at 0.1% FMR", "OpenCV's best frame")
    for name, (references, turns) in sets.items():
        paths, mated = (
            [_write(folder, [turn], 1) for turn in turns],
            _mated(references, [[one] for one in turns]),
        )
        sides = _decide(system, references, paths)[0].score, _best_frames(peer, references, paths)
        rates = (metrics.fnmr_at_fmr(one[~mated], one[mated], fmr) for fmr in (0.01, 0.001) for one in sides)
        row(f"{name}, {len(turns)}", *(f"{rate:.0%}" for rate in rates))
    heading("Clips", "People counted", "FAR", "Holders accepted")
    for name, (references, turns) in sets.items():
        for kind, count, repeats in (("one person, 1 s", 1, 1), ("five, 1 s", 5, 1), ("one, 21 s", 1, LONG)):
            # Three clips in a row may show one person.
            groups = [
                [turns[(first + 3 * k) % len(turns)] for k in range(count)] for first in range(len(turns))
            ]
            decisions, counted = _decide(system, references, [_write(folder, one, repeats) for one in groups])
            mated = _mated(references, groups)
            strangers, holders = decisions.matches[~mated], decisions.matches[mated]
            far = f"{strangers.mean():.2%} ({strangers.sum()} of {strangers.size:,})"
            row(f"{name}: {kind}", f"{counted:.1f}", far, f"{holders.mean():.0%}")


def _mated(references: list[Row], groups: Sequence[Sequence[Turn]]) -> NDArray[np.bool_]:
    shown = [{turn.subject for turn in group} for group in groups]
    return np.array([[reference["subject"] in people for people in shown] for reference in references])


def _decide(system: System, references: list[Row], paths: Sequence[Path]) -> tuple[Decisions, float]:
    """The decisions, and how many people were counted in a clip on average."""
    captures = list(map_items(System.observe, system, paths))
    templates = [system.enrol(reference["path"]) for reference in references]
    return system.decide(templates, captures), float(np.mean([len(capture.tracks) for capture in captures]))


def _best_frames(peer: Peer, references: list[Row], paths: Sequence[Path]) -> Floats:
    enrolled = np.array([peer.embed(reference["path"]) for reference in references])
    frames = (np.reshape(peer.embed_clip(path), (-1, enrolled.shape[1])) for path in paths)
    return np.column_stack([(enrolled @ one.T).max(axis=1, initial=-1) for one in frames])
