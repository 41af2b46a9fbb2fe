"""Giving a photo a trait or a kind of damage, by name."""

import numpy as np

from biover.simulation.damage import DAMAGE
from biover.simulation.traits import TRAITS, Overlay
from biover.types.faces import Detection, Image

ALTERATIONS = (*TRAITS, *DAMAGE)


def alter(image: Image, face: Detection, kind: str, rng: np.random.Generator) -> Image:
    """A copy with one of `ALTERATIONS`, in a style that is drawn from `rng`."""
    if kind in TRAITS:
        overlay = Overlay(image, face.landmarks)
        TRAITS[kind](overlay, rng)
        return overlay.image
    damaged = DAMAGE[kind](image.astype(float), face.box.height / 100, rng)
    return damaged.clip(0, 255).astype(np.uint8)
