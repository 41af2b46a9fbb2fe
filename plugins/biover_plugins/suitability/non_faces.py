"""Pictures with no face in them, for the classifier to learn from."""

import cv2
import numpy as np
from numpy.random import Generator

from biover import Image

SIDE = 192


def non_face(photo: Image, rng: Generator) -> Image:
    """Text, shapes, a texture, or a part of the photo blown up or turned over."""
    draw = (_text, _shapes, _texture, _scrambled)[rng.integers(4)]
    return draw(cv2.resize(photo, (SIDE, SIDE)).astype(np.uint8), rng)


def _text(photo: Image, rng: Generator) -> Image:
    paper, ink = rng.uniform(170, 255, 3), rng.uniform(0, 110, 3)
    if rng.random() < 0.2:
        paper, ink = ink, paper
    page, height = np.full(photo.shape, paper, np.uint8), np.exp(rng.uniform(np.log(3), np.log(50)))
    for y in np.arange(height, SIDE + height, height * rng.uniform(1.2, 2.5)):
        words = "".join(map(chr, rng.choice([32, 32, 32, 32, *range(48, 123)], 90)))
        cv2.putText(
            page, words, (0, int(y)), int(rng.integers(4)), height / 24, ink.tolist(), 1 + int(height / 9)
        )
    return page


def _shapes(photo: Image, rng: Generator) -> Image:
    page = np.full(photo.shape, rng.uniform(0, 255, 3), np.uint8)
    for _ in range(int(2 ** rng.uniform(-1, 6))):
        colour, corners = rng.uniform(0, 255, 3).tolist(), rng.integers(0, SIDE, (rng.integers(3, 6), 2))
        if rng.random() < 0.5:
            cv2.fillPoly(page, [corners], colour)
        else:
            cv2.circle(
                page, corners[0].tolist(), int(rng.integers(3, 50)), colour, int(rng.choice([-1, 2, 5]))
            )
    return page


def _texture(photo: Image, rng: Generator) -> Image:
    octaves = [
        rng.normal(0, rng.uniform(0, 35), (*(2 ** rng.uniform(1, 7.5, 2)).astype(int), 1)) for _ in range(3)
    ]
    grain = sum(cv2.resize(octave, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC) for octave in octaves)
    return (rng.uniform(30, 230, 3) + np.dstack([grain] * 3)).clip(0, 255).astype(np.uint8)


def _scrambled(photo: Image, rng: Generator) -> Image:
    matrix = cv2.getRotationMatrix2D(
        rng.uniform(0, SIDE, 2).tolist(), rng.uniform(60, 300), 2 ** rng.uniform(-1.5, 2)
    )
    return np.asarray(cv2.warpAffine(photo, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT), np.uint8)
