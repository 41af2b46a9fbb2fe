"""The mean change from a neutral frontal photo to a smile, and to a turned head."""

from collections.abc import Sequence

import numpy as np

from biover import Floats
from biover_plugins.prototypes.canvas import (
    EYE_DISTANCE,
    EYES,
    GRID,
    WIDTH,
    blur,
    inner_face,
    nodes,
    oval,
    resize,
)
from biover_plugins.prototypes.correspondence import Search
from biover_plugins.prototypes.cutout import average, spread
from biover_plugins.prototypes.deformation import ExamplePair
from biover_plugins.prototypes.operators import unfold, zero_shape
from biover_plugins.prototypes.properties import MIN_PEOPLE


def mean_smile(examples: Sequence[ExamplePair], search: Search) -> tuple[Floats, Floats]:
    """The extreme prototype: that of the half who show most teeth. Open and closed lips would blur."""
    mouth = np.float32(1) * (oval(0.55, 0.95, 1.2) < 1)
    teeth = [average(example.change(search, zero_shape())[1], mouth)[-1] for example in examples]
    broadest = [examples[index] for index in np.argsort(teeth)[-max(len(examples) // 2, MIN_PEOPLE) :]]
    return _mean_change(broadest, search, zero_shape(), inner_face(GRID) ** 0.5, 0.6)


def mean_turn(examples: Sequence[ExamplePair], search: Search, guess: Floats) -> tuple[Floats, Floats]:
    """Flow can't follow what comes into view or leaves it, so the guess stands away from the features."""
    stretch = 1 + np.gradient(guess[..., :1], axis=1) * GRID[0] / WIDTH
    seen = blur(np.clip(3 * stretch - 1.5, 0, 1) * np.clip(2 * (1 - oval(1.8, -0.7, 1.6, GRID)), 0, 1), 1.5)
    shape, texture = _mean_change(examples, search, guess, seen, 3)
    # Broad shading comes from the studio's lamps, and not from the turn.
    return unfolded(shape), (texture - spread(texture, resize(seen), 8)) * resize(seen) ** 2


def _mean_change(
    examples: Sequence[ExamplePair], search: Search, guess: Floats, trust: Floats, sigma: float
) -> tuple[Floats, Floats]:
    """Equation 5 over changes. Each round matches every person against the last round's mean."""
    shape, texture = guess, np.zeros_like(examples[0].before)
    for _ in range(3):
        shapes, textures = zip(*(example.change(search, shape, texture) for example in examples), strict=True)
        shape = guess + trust * blur(np.median(shapes, axis=0) - guess, sigma)
        texture = np.mean(textures, axis=0)
    return shape, texture


def turn(yaw: float) -> Floats:
    """How an egg with a nose moves when it turns: the first guess for a real head."""
    across = (nodes()[..., :1] - EYES[0]) / EYE_DISTANCE
    # A face is flatter in front than an egg.
    egg = np.maximum(1 - oval(2.2, -1.9, 2.5, GRID) ** 1.6, 0)
    depth = 0.95 * egg**0.9 + 0.35 * np.exp(-1.5 * oval(0.5, 0.1, 0.95, GRID))
    narrowed = np.clip(2.5 - 1.5 * oval(2.9, -1.1, 2.2, GRID), 0, 1)
    shift = narrowed * across * (np.cos(np.radians(yaw)) - 1) + depth * np.sin(np.radians(yaw))
    return unfolded(zero_shape() + blur(shift * EYE_DISTANCE, 2) * (1, 0))


def unfolded(shape: Floats) -> Floats:
    """The far cheek pushes the ear and backdrop aside, where it would otherwise tear through them."""
    x = nodes()[..., 0]
    across = unfold(x + shape[..., 0], 0.25 * WIDTH / GRID[0]) - x
    return np.dstack([across, shape[..., 1]]).astype(np.float32)
