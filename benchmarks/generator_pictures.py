"""Draw the pictures of generated people in docs/images: `python -m benchmarks.generator_pictures`."""

from pathlib import Path
from typing import Any

import numpy as np

import biover
from biover.cli.demo import run_demo
from biover.generation import settings
from biover.rendering.encoding import encode
from biover.rendering.tiles import sheet
from biover.simulation.cctv import simulate_probe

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
    sheets["controls"] = (_controlled(generator), 7)
    for name, (sketches, columns) in sheets.items():
        images = [generator.render(sketch, 980 // columns).image for sketch in sketches]
        (IMAGES / f"generator-{name}.jpg").write_bytes(encode(sheet(images, columns), suffix=".jpg"))
    (IMAGES / "demo.png").write_bytes(encode(run_demo(biover.load("embedded")).picture()))
    (IMAGES / "evidence.png").write_bytes(encode(_evidence(generator)))


def _controlled(generator: biover.FaceGenerator[Any]) -> list[Any]:
    """Each row adds one control at a time to the face of a seed."""
    rows = {
        2: "age=50, age=75, hair_colour=white, skin_tone=dark, face_width=wide, smile=slight",
        4: "hair_colour=red, skin_tone=pale, moustache=full, beard=stubble, beard=full, nose_length=long",
        1: "gender=female, face_width=narrow, eye_opening=narrow, hair_colour=blond, jaw=wide, age=60",
    }
    sketches = []
    for seed, steps in rows.items():
        sketches.append(generator.face(seed))
        for step in steps.split(","):
            sketches.append(generator.adjust(sketches[-1], settings([step])))
    return sketches


def _evidence(generator: biover.FaceGenerator[Any]) -> biover.Image:
    system, rng = biover.load("default"), np.random.default_rng(0)
    portrait = system.portrait(generator.render(generator.face(113)).image)
    turned = (generator.render(generator.face(113, {"pose": pose})).image for pose in (-0.5, 0.1, 0.6))
    capture = system.observe(*(simulate_probe(image, 300, 40, rng) for image in turned))
    return biover.draw_evidence(system, portrait, capture, system.judge(system.enrol(portrait), capture))


if __name__ == "__main__":
    main()
