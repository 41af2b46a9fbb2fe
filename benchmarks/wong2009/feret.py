"""Figure 6 by the paper's protocol, for holders of FERET: `python -m benchmarks.wong2009.feret FOLDER`."""

import argparse
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.labels import landmarks
from benchmarks.reporting import table
from benchmarks.wong2009.protocol import Scores, aligned, figure_6, fit, paper, turning, yaw
from biover import Sample

YAWS = {"ba": 0, "bb": 60, "bc": 40, "bd": 25, "be": 15, "bf": -15, "bg": -25, "bh": -40, "bi": -60}

#: The grey release has 01014ba010_960521.tif, and the colour one 01014_960521_ba.ppm.
_NAME = re.compile(r"(\d{5})(?:_\d{6}_)?(b[a-i]|f[ab])[\w]*\.(?:tiff?|p[pg]m|bmp|png|jpe?g)", re.IGNORECASE)


class Groups(NamedTuple):
    background: list[Sample]  # subset f, of people who are not in subset b
    training: list[Sample]  # half of subset b's people: 100 of 200
    clients: list[Sample]  # 80
    impostors: list[Sample]  # 20


def split(paths: Iterable[Path], seed: int) -> Groups:
    frontals, posed = [], dict[tuple[str, str], Sample]()
    for path in sorted(paths):
        if name := _NAME.fullmatch(path.name):
            subject, pose = name[1], name[2].lower()
            sample = Sample(path, subject, {"yaw": str(YAWS.get(pose, 0))})
            if pose in YAWS:
                posed.setdefault((subject, pose), sample)
            else:
                frontals.append(sample)
    people = np.random.default_rng(seed).permutation(sorted({subject for subject, _ in posed}))
    if len(people) < 40:
        raise SystemExit(
            f"found b-series pictures of {len(people)} people; name FERET's folder, decompressed"
        )
    groups = map(set, np.split(people, [len(people) // 2, len(people) * 9 // 10]))
    return Groups(
        [one for one in frontals if one.subject not in people],
        *([one for one in posed.values() if one.subject in group] for group in groups),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="which random split")
    arguments = parser.parse_args()
    groups = split(arguments.folder.rglob("*"), arguments.seed)
    faces = [aligned(replace(one, landmarks=landmarks(one.path)) for one in group) for group in groups]
    background, training, clients, impostors = faces
    print(f"Faces were found in {sum(map(len, faces))} of {sum(map(len, groups))} pictures.")
    pipeline = fit(paper(augment=turning(sorted({yaw(one) for one in training} - {0}))), training, background)
    references = [one for one in clients if not yaw(one)]

    def scores(multi_angle: bool) -> Scores:
        true, false = (
            Scores.of(pipeline, references, [one for one in group if yaw(one)], multi_angle)
            for group in (clients, impostors)
        )
        return Scores.pooled([true.where(true.mated), false])

    table("Figure 6 on FERET: EER (%)", figure_6(scores(False), scores(True)))


if __name__ == "__main__":
    main()
