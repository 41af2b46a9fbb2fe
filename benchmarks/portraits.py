"""How often a reference is enrolled, and the right way up: python -m benchmarks.portraits [CONFIG]"""

import sys

import numpy as np

import biover
from benchmarks.data import rows


def crop(system: biover.System, photo: biover.Image) -> biover.Image | None:
    try:
        return system.portrait(photo).image
    except biover.AcquisitionError:
        return None


def main(config: str = "default") -> None:
    system = biover.load(config)
    print("| Photos | Count | Refused | Turned copies that give the same portrait |\n|---|---|---|---|")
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


if __name__ == "__main__":
    main(*sys.argv[1:])
