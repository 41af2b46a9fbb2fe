"""The mean change from a neutral frontal photo to a smile, and to a turned head."""

from collections.abc import Sequence

import numpy as np

from biover import Floats
from biover_plugins.prototypes.canvas import EYE_DISTANCE, EYES, GRID, WIDTH, blur, nodes, oval
from biover_plugins.prototypes.correspondence import Search
from biover_plugins.prototypes.deformation import Example
from biover_plugins.prototypes.operators import still, unfold


def mean_change(examples: Sequence[Example], search: Search, guess: Floats) -> tuple[Floats, Floats]:
    """Equation 5 over changes. Each round matches every person against the last round's mean."""
    shape, texture = guess, np.zeros_like(examples[0].before)
    # Flow can't follow what comes into view or leaves it, so the guess stands outside the face.
    trusted = np.clip(3 * (1 - oval(2.2, -1.2, 2.2, GRID)), 0, 1)
    for _ in range(3):
        shapes, textures = zip(*(example.change(search, shape, texture) for example in examples), strict=True)
        shape = guess + trusted * (blur(np.median(shapes, axis=0), 0.6) - guess)
        texture = np.mean(textures, axis=0)
    return unfolded(shape), texture


def turn(yaw: float) -> Floats:
    """How an egg with a nose moves when it turns: the first guess for a real head."""
    across = (nodes()[..., :1] - EYES[0]) / EYE_DISTANCE
    egg = np.maximum(1 - oval(2.3, -2.0, 2.3, GRID), 0)
    depth = 1.05 * np.sqrt(egg) + 0.3 * np.exp(-1.5 * oval(0.5, 0.1, 0.95, GRID))
    shift = (egg > 0) * across * (np.cos(np.radians(yaw)) - 1) + depth * np.sin(np.radians(yaw))
    return unfolded(still() + blur(shift * EYE_DISTANCE, 2.5) * (1, 0))


def unfolded(shape: Floats) -> Floats:
    """The far cheek pushes the ear and backdrop aside, where it would otherwise tear through them."""
    x = nodes()[..., 0]
    return np.dstack([unfold(x + shape[..., 0], 0.15 * WIDTH / GRID[0]) - x, shape[..., 1]]).astype(
        np.float32
    )
