"""The frame in which faces are compared, and the normalisation of pose and light that puts them there."""

import functools

import cv2
import numpy as np

from biover import Floats, Image
from biover.toolkit import warp

WIDTH, HEIGHT = 280, 360  # a passport photo's 35:45
GRID = (98, 126)  # shapes are smooth, so they are kept at this many columns and rows
EYES = np.array([(WIDTH - 1) / 2, 160.0])  # midway between the pupils
EYE_DISTANCE = 72.0
BACKDROP = 218.0


@functools.lru_cache(8)
def nodes(size: tuple[int, int] = GRID) -> Floats:
    """Where on the canvas each pixel of a picture of that width and height lies."""
    x, y = (
        (np.arange(count) + 0.5) * side / count - 0.5
        for count, side in zip(size, (WIDTH, HEIGHT), strict=True)
    )
    return np.stack(np.meshgrid(x, y), axis=-1).astype(np.float32)


def resize(array: Floats, size: tuple[int, int] = (WIDTH, HEIGHT)) -> Floats:
    method = cv2.INTER_AREA if size[0] < array.shape[1] else cv2.INTER_LINEAR
    resized = cv2.resize(array, size, interpolation=method)
    return np.asarray(resized, np.float32).reshape(size[::-1] + array.shape[2:])


def blur(array: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(array, (0, 0), sigma), np.float32).reshape(array.shape)


def grey(picture: Floats) -> Floats:
    """One channel, with its axis kept."""
    if picture.shape[2] == 1:
        return picture
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.float32)[..., None]


def to_image(picture: Floats) -> Image:
    rounded = np.clip(picture + 0.5, 0, 255).astype(np.uint8)
    return rounded if picture.shape[2] == 3 else np.repeat(rounded, 3, axis=2)


def oval(width: float, top: float, bottom: float, size: tuple[int, int] = (WIDTH, HEIGHT)) -> Floats:
    """The squared distance from an oval's centre, 1 on its rim. Sizes are in eye distances."""
    place = (nodes(size) - EYES) / EYE_DISTANCE - (0, (top + bottom) / 2)
    return np.square(place / (width / 2, (bottom - top) / 2)).sum(axis=2, keepdims=True).astype(np.float32)


@functools.lru_cache(maxsize=8)
def inner_face(size: tuple[int, int] = (WIDTH, HEIGHT)) -> Floats:
    """A weight that is 1 from the brows to the lips, and fades to 0 at the face's outline."""
    return np.clip(2.5 * (1 - oval(2.2, -1.1, 1.95, size)), 0, 1)


def whole_head() -> Floats:
    """A weight for a shape that is 1 over the face, and fades to 0 before the crown and the shoulders."""
    return np.clip(2 - oval(2.2, -1.1, 1.95, GRID), 0, 1)


def inverse_transform(matrix: Floats) -> Floats:
    return np.asarray(cv2.invertAffineTransform(matrix))


def normalise(image: Image, matrix: Floats, channels: int = 3) -> Floats:
    """The canvas that `matrix` cuts from a photo, without its colour cast or the light from one side."""
    picture = warp(image, matrix, WIDTH, HEIGHT).astype(np.float32)
    picture *= _white_balance(picture) / _side_light(picture)
    return picture if channels == 3 else grey(picture)


def _white_balance(picture: Floats) -> Floats:
    """Skin can't set the exposure, or every face would get one tone. A plain pale backdrop can."""
    corners = np.concatenate([picture[:60, :30], picture[:60, -30:]]).reshape(-1, 3)
    low, colour, high = np.percentile(corners[::7], (25, 50, 75), axis=0)
    plain = (high - low).max() < 25 and colour.min() > 140 and np.ptp(colour) < 25
    # The backdrop has lamps of its own, so it tells only part of the exposure.
    gain = colour.mean() / colour * (BACKDROP / colour.mean()) ** 0.5 if plain else np.ones(3)
    return gain.astype(np.float32)


def _side_light(picture: Floats) -> Floats:
    """The gain from left to right that best explains how the two halves of the face differ."""
    across = (nodes((WIDTH, HEIGHT))[:1, :, :1] - WIDTH / 2 + 0.5) / EYE_DISTANCE
    weight = inner_face() * across
    slope = (weight * np.log(grey(picture) + 8)).sum() / (weight * across).sum()
    return np.exp(slope * np.clip(across, -1.2, 1.2))
