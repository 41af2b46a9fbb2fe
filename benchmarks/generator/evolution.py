"""Moving along prototypes: monotony, convexity, and the steps that each method needs."""

import numpy as np

from benchmarks.generator.shared import Table, generator
from biover.generation import METHODS
from biover_plugins.prototypes import landmarks as marks
from biover_plugins.prototypes.canvas import EYE_DISTANCE
from biover_plugins.prototypes.generator import Sketch
from biover_plugins.prototypes.operators import moved


def monotony() -> Table:
    yield "Property", "-1", "-0.5", "0", "0.5", "1", "Midpoint to mean"
    space = generator.space
    for name in space.traits:
        steps = [generator.evolve(Sketch(space.mean), {name: amount}) for amount in np.linspace(-1, 1, 5)]
        middle = generator.blend(steps[0], steps[-1], 0.5).vector.coordinates
        faces = [moved(space.state["points"], step.vector.shape) for step in steps]
        sizes = [
            f"{marks.measure(name, face) / EYE_DISTANCE:.3f}" if name in marks.MEASURES else ""
            for face in faces
        ]
        yield name, *sizes, f"{np.sqrt(np.mean(middle**2)):.2f}"


def steps_to(target: Sketch, start: Sketch, method: str, limit: int = 60) -> int:
    """A simulated witness names the three properties that are furthest off, until all are near enough."""
    space, sketch = generator.space, start
    for count in range(limit):
        gaps = {
            name: space.level(name, target.vector) - space.level(name, sketch.vector) for name in space.traits
        }
        wrong = sorted((name for name in gaps if abs(gaps[name]) >= 0.5), key=lambda name: -abs(gaps[name]))
        if not wrong:
            return count
        sketch = generator.evolve(sketch, {name: np.sign(gaps[name]) for name in wrong[:3]}, method, 0.2)
    return limit


def evolution() -> Table:
    yield "Method", "Targets reached in 60 steps", "Mean steps, with a miss as 60"
    for method in METHODS:
        counts = np.array(
            [steps_to(generator.face(seed), generator.face(100 + seed), method) for seed in range(50)]
        )
        yield method, f"{np.mean(counts < 60):.0%}", f"{counts.mean():.0f}"
