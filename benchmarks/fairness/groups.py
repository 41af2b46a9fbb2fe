"""Strangers of the holder's own group, in stills and in clips."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from benchmarks.data import Row, group, rows
from benchmarks.fairness import pairs
from benchmarks.fairness.pairs import Flags, percent
from benchmarks.peer import Peer
from benchmarks.reporting import print_rows
from benchmarks.trials import LONDON_FACE_HEIGHT, SIZES
from biover import Image, System, Template
from biover.toolkit import complete, pose
from biover.workers import map_items
from tests.support.clips import write_clip

FRONTAL_YAW = 20  # degrees, as the system measures it
CLIP_PEOPLE, CLIP_FRAMES = 60, 12
_SIZE_NAMES = ["Clean", *(f"{size} px" for size in SIZES[1:])]


def fairface(system: System, peer: Peer | None, limit: int | None) -> None:
    table = [["Group", "People", "Enrolled", "Frontals refused", *_SIZE_NAMES, *_peer_names(peer)]]
    for name, people in _groups(limit).items():
        references = _enrolled(system, people)
        frontal = np.array(list(map_items(_is_frontal, system, map(pairs.photo, people))))
        refused = np.array([isinstance(reference, str) for reference in references])
        counts = [str(len(people)), percent(~refused, 0), percent(refused[frontal], 1)]
        others = ~np.eye(len(people), dtype=bool)
        table.append([name, *counts, *_rates(system, peer, people, references, people, others)])
    print_rows("FairFace: strangers of one group who pass", table)


def other_sets(system: System, peer: Peer | None) -> None:
    table = [["Strangers", "Frontals refused", *_SIZE_NAMES, *_peer_names(peer)]]
    for name, frontals, people, probes, alike in _sets():
        refused = np.array([isinstance(reference, str) for reference in _enrolled(system, frontals)])
        others = _column(people, "subject")[:, None] != _column(probes, "subject")
        for column in alike:
            others &= _column(people, column)[:, None] == _column(probes, column)
        rates = _rates(system, peer, people, _enrolled(system, people), probes, others)
        table.append([name, f"{refused.sum()} of {len(refused):,}", *rates])
    print_rows("Other data sets: strangers who pass", table)


def clips(system: System) -> None:
    """One-second H.264 clips of a swaying face, 56, 36 or 24 px high, with fresh noise in each frame."""
    table = [["Group", "Strangers who pass"]]
    with tempfile.TemporaryDirectory() as folder:
        for name, people in _groups(None).items():
            filmed = people[:CLIP_PEOPLE]
            paths = (
                _clip(Path(folder, f"{number}.mp4"), row, SIZES[1 + number % 3])
                for number, row in enumerate(filmed)
            )
            captures = list(map_items(pairs.observe, system, paths))
            others = ~np.eye(len(people), len(filmed), dtype=bool)
            table.append([name, percent(pairs.passes(system, _enrolled(system, people), captures, others))])
    print_rows("FairFace in clips", table)


def _groups(limit: int | None) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows("fairface", "test")[:limit]:
        groups[group(row)].append(row)
    return dict(sorted(groups.items()))


def _sets() -> Iterator[tuple[str, list[Row], list[Row], list[Row], tuple[str, ...]]]:
    """A name, every frontal photo, the references, the probes, and the columns that strangers share."""
    orl, cfp, london = (rows(name, "test") for name in ("orl", "cfp", "london"))
    first = [row for row in orl if Path(row["path"]).stem == "1"]
    yield "ORL", orl, first, [row for row in orl if row not in first], ()
    frontal = [row for row in cfp if row["view"] == "frontal"]
    yield "CFP, frontal", frontal, frontal[::10], frontal[1::10] + frontal[2::10] + frontal[3::10], ()
    frontal = [row for row in london if row["yaw"] == "0"]
    neutral = [row for row in frontal if row["expression"] == "neutral"]
    smiling = [row for row in london if row["expression"] == "smiling"]
    yield "London", frontal, neutral, smiling, ()
    yield "London, of one gender and ethnicity", frontal, neutral, smiling, ("gender", "ethnicity")


def _rates(
    system: System,
    peer: Peer | None,
    people: Sequence[Row],
    references: Sequence[Template | str],
    probes: Sequence[Row],
    chosen: Flags,
) -> list[str]:
    height = LONDON_FACE_HEIGHT if probes[0]["subject"].startswith("london") else None
    images = {size: [pairs.at_size(row, size, height) for row in probes] for size in SIZES}
    captures = (list(map_items(pairs.observe, system, images[size])) for size in SIZES)
    rates = [percent(pairs.passes(system, references, captured, chosen)) for captured in captures]
    if peer:
        enrolled = pairs.peer_embeddings(peer, list(map(pairs.photo, people)))
        sides = (pairs.peer_embeddings(peer, images[size]) for size in (None, 24))
        rates += [percent(pairs.peer_passes(enrolled, side, chosen)) for side in sides]
    return rates


def _peer_names(peer: Peer | None) -> list[str]:
    return ["OpenCV, clean", "OpenCV, 24 px"] if peer else []


def _enrolled(system: System, people: Sequence[Row]) -> list[Template | str]:
    return list(map_items(pairs.enrol, system, map(pairs.photo, people)))


def _is_frontal(system: System, image: Image) -> bool:
    found = system.pipeline.detect(image)
    return bool(found) and abs(pose(complete(found[0].landmarks))[0]) < FRONTAL_YAW


def _column(people: Sequence[Row], name: str) -> np.ndarray:
    return np.array([row[name] for row in people])


def _clip(path: Path, row: Row, size: int | None) -> Path:
    still, rng = pairs.at_size(row, size), np.random.default_rng(0)

    def frame(index: int) -> Image:
        shift = np.array([[1, 0, 3 * np.sin(index / 2)], [0, 1, np.cos(index)]])
        moved = cv2.warpAffine(still, shift, still.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        return np.clip(moved + rng.normal(0, 2, still.shape), 0, 255).astype(np.uint8)

    return write_clip(path, map(frame, range(CLIP_FRAMES)), fps=CLIP_FRAMES, crf=26)
