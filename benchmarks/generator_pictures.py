"""Draw the generator's and the demo's pictures in docs/images: `python -m benchmarks.generator_pictures`."""

from pathlib import Path

import biover
from biover.demo import run_demo
from biover.generation import encode, sheet

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def main() -> None:
    generator = biover.load_generator()
    traits = [one.name for one in generator.properties][:9]
    steps: list[dict[str, float]] = [
        {},
        {"age": 1},
        {"jaw": 1},
        {"gender": 1},
        {"smile": 1},
        {"pose": -0.6},
        {"smile": 0, "pose": 0.6},
    ]
    witness, evolved = biover.Witness(generator, generator.face(7), step=1), []
    for levels in steps:
        witness.change(levels)
        evolved.append(witness.sketch)
    sheets = {
        "faces": ([generator.face(seed) for seed in range(21)], 7),
        "prototypes": ([generator.prototype({name: side}) for side in (-1, 1) for name in traits], 9),
        "evolution": (evolved, 7),
    }
    for name, (sketches, columns) in sheets.items():
        images = [generator.render(sketch, 980 // columns).image for sketch in sketches]
        (IMAGES / f"generator-{name}.jpg").write_bytes(encode(sheet(images, columns), suffix=".jpg"))
    (IMAGES / "demo.png").write_bytes(encode(run_demo(biover.load("embedded")).picture()))


if __name__ == "__main__":
    main()
