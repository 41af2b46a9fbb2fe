"""How well a reference's pitch and quarter turn are found: python -m benchmarks.portraits [CONFIG]"""

import sys
from collections import defaultdict

import numpy as np

import biover
from benchmarks.data import rows
from benchmarks.reporting import print_rows


def crop(system: biover.System, photo: biover.Image) -> biover.Image | None:
    try:
        return system.portrait(photo).image
    except biover.AcquisitionError:
        return None


def pitches(system: biover.System) -> None:
    estimates = defaultdict(list)
    for row in rows("pointing04", "test"):
        if row["yaw"] == "0":
            estimates[int(row["pitch"])].append(system.portrait(row["path"]).face.condition.pitch)
    medians = {pitch: float(np.median(found)) for pitch, found in sorted(estimates.items())}
    print_rows("Pitch", [["True pitch, degrees", *medians], ["Median estimate", *medians.values()]])


def turns(system: biover.System) -> None:
    print("\n| Photos | Count | Refused | Turned copies that give the same portrait |\n|---|---|---|---|")
    for dataset in "london", "cfp", "orl":
        frontal = [
            row
            for row in rows(dataset, "test")
            if row.get("view") != "profile" and row.get("yaw", "0") == "0"
        ]
        refused, same = 0, list[bool]()
        for index, row in enumerate(frontal):
            photo = biover.read_image(row["path"])
            if (upright := crop(system, photo)) is None:
                refused += 1
            elif index % 4 == 0:
                turned = crop(system, np.rot90(photo, 1 + index % 3))
                same.append(turned is not None and np.array_equal(turned, upright))
        print(f"| {dataset} | {len(frontal)} | {refused} | {sum(same)} of {len(same)} |")


def main(config: str = "default") -> None:
    system = biover.load(config)
    pitches(system)
    turns(system)


if __name__ == "__main__":
    main(*sys.argv[1:])
