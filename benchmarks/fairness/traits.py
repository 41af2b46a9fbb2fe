"""Strangers whose two pictures share a trait or a kind of damage, in exactly one style."""

import functools
import itertools
from collections.abc import Sequence

import numpy as np

from benchmarks.data import Row, group, rows
from benchmarks.fairness import pairs
from benchmarks.fairness.pairs import percent
from benchmarks.fairness.unseen import UNSEEN, Change
from benchmarks.reporting import print_rows
from biover import ALTERATIONS, Detection, FaceCrop, Image, System, alter
from biover.toolkit import complete, limited, pose
from biover.workers import map_items

GROUPS = ("black female", "east_asian male", "white female")
PEOPLE = 40  # of each group


def run(system: System) -> None:
    london = [row for row in rows("london", "test") if row["yaw"] == "0"]
    neutral, smiling = (
        _crops(system, [row for row in london if row["expression"] == name])
        for name in ("neutral", "smiling")
    )
    fairface = rows("fairface", "test")
    grouped = [_crops(system, [row for row in fairface if group(row) == name]) for name in GROUPS]
    grouped = [dict(itertools.islice(crops.items(), PEOPLE)) for crops in grouped]
    changes: dict[str, Change] = {kind: functools.partial(_styled, kind) for kind in ALTERATIONS}
    changes |= UNSEEN
    table = [["Kind", "Seen in training", "Enrolled", "FairFace, in one group", "London"]]
    for name, change in changes.items():
        results = [
            _passes(system, change, *sides)
            for sides in [(neutral, smiling), *zip(grouped, grouped, strict=True)]
        ]
        enrolled, (studio, *everyday) = zip(*results, strict=True)
        rates = percent(np.concatenate(enrolled), 0), percent(np.concatenate(everyday)), percent(studio)
        table.append([name, "no" if name in UNSEEN else "yes", *rates])
    print_rows("Strangers who pass when both pictures share a trait", table)


def _styled(kind: str, image: Image, face: Detection) -> Image:
    return alter(image, face, kind, np.random.default_rng(1))


def _crops(system: System, people: Sequence[Row]) -> dict[str, FaceCrop]:
    """Each person's face, if it is frontal."""
    crops = {}
    for row in people:
        image = pairs.photo(row)
        for face in system.pipeline.detect(image)[:1]:
            if abs(pose(complete(face.landmarks))[0]) < 25:
                crops[row["subject"]] = limited(FaceCrop.around(image, face, 1.8), 180)
    return crops


def _passes(
    system: System, change: Change, references: dict[str, FaceCrop], probes: dict[str, FaceCrop]
) -> tuple[pairs.Flags, pairs.Flags]:
    """Whether each reference enrolled, and whether each pair of strangers matched."""
    first, second = (
        [change(crop.image, crop.detection) for crop in side.values()] for side in (references, probes)
    )
    templates = list(map_items(pairs.enrol, system, first))
    captures = list(map_items(pairs.observe, system, second))
    others = np.array(list(references))[:, None] != np.array(list(probes))
    enrolled = np.array([not isinstance(template, str) for template in templates])
    return enrolled, pairs.passes(system, templates, captures, others)
