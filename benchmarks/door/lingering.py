"""Whether looking again and again raises the false match rate, on strangers who stay the whole time."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

import biover
from benchmarks.data import Row, group, rows
from benchmarks.fairness import pairs
from benchmarks.reporting import print_rows
from benchmarks.trials import LONDON_FACE_HEIGHT, People
from biover import Capture, Image, System, Template
from biover.workers import map_items

SECONDS, FPS, SIDE = 5, 10, 224
FAIRFACE_GROUPS, VISITORS = ("black female", "indian male", "3-9"), 40


def visit(photos: Sequence[tuple[Image, float]]) -> list[Image]:
    """The face comes nearer, from 30 px to 90, and passes through each of the photos' poses twice."""
    rng, frames, count = np.random.default_rng(0), [], SECONDS * FPS
    for index in range(count):
        photo, height = photos[2 * len(photos) * index // count % len(photos)]
        probe = biover.read_image(biover.simulate_probe(photo, height, 30 + 60 * index / count, rng))
        shift = np.column_stack([np.eye(2), (SIDE - np.array(probe.shape[1::-1])) / 2])
        frames.append(
            np.asarray(cv2.warpAffine(probe, shift, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE), np.uint8)
        )
    return frames


def looks(system: System, visitor: Sequence[Row]) -> list[Capture]:
    """Each capture that a live claim would judge, if none of them matched."""
    images = [biover.read_image(row["path"]) for row in visitor]
    london = visitor[0]["subject"].startswith("london")
    generator = biover.load_generator()
    nobody = system.enrol(generator.render(generator.face(0)).image)
    claim, captures = system.watch(nobody), list[Capture]()
    for index, frame in enumerate(
        visit([(image, LONDON_FACE_HEIGHT if london else len(image)) for image in images])
    ):
        claim.update(frame, index / FPS)
        captures.append(claim.capture)
    claim.finish()
    return [capture.without_images() for capture in dict.fromkeys([*captures, claim.capture])]


def rates(system: System, holders: Sequence[Row], visitors: Sequence[Sequence[Row]]) -> list[np.ndarray]:
    """For each pair of strangers: whether any look matched, and whether the last would have as a clip."""
    enrolled = zip(holders, map_items(pairs.enrol, system, map(pairs.photo, holders)), strict=True)
    templates = {row["subject"]: found for row, found in enrolled if isinstance(found, Template)}
    live, once = [], []
    for visitor, captures in zip(visitors, map_items(looks, system, visitors), strict=True):
        others = [template for subject, template in templates.items() if subject != visitor[0]["subject"]]
        live.append(system.decide(others, captures).matches.any(axis=1))
        once.append(system.decide(others, [replace(captures[-1], looks=1)]).matches[:, 0])
    return [np.concatenate(live), np.concatenate(once)]


def run(system: System, people: People) -> None:
    london = sorted(rows("london", people), key=lambda row: int(row["yaw"]))
    holders = [row for row in london if (row["yaw"], row["expression"]) == ("0", "neutral")]
    smiling = [row for row in london if row["expression"] == "smiling"]
    turning = [[row for row in smiling if row["subject"] == holder["subject"]] for holder in holders]
    results = {"London, turning from profile to profile": rates(system, holders, turning)}
    for name in FAIRFACE_GROUPS:
        members = [row for row in rows("fairface", people) if group(row) == name][:400]
        results[f"FairFace, {name}"] = rates(system, members, [[row] for row in members[:VISITORS]])
    table = [
        [name, f"{live.size:,}", pairs.percent(live), pairs.percent(once)]
        for name, (live, once) in results.items()
    ]
    print_rows("Strangers who pass, in percent", [["Strangers", "Pairs", "Live", "As one clip"], *table])
