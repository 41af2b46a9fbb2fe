"""Dense correspondence: the `shape` operator (section 3.2)."""

from typing import Literal, TypeAlias

import cv2
import numpy as np

from biover import Floats
from biover_plugins.prototypes.canvas import GRID, HEIGHT, WIDTH, blur, grey, resize
from biover_plugins.prototypes.operators import compose, rec_inverse

Search: TypeAlias = Literal["blocks", "dis"]
WORKING = (WIDTH // 2, HEIGHT // 2)
_BLOCK = (7, 7)
_STEPS = np.array([(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)], np.float32)


def shape(picture: Floats, reference: Floats, search: Search, guess: Floats | None = None) -> Floats:
    """Where each point of the reference lies in the picture. The search starts from `guess`."""
    if guess is not None:
        return compose(shape(rec_inverse(picture, guess), reference, search), guess)
    pair = [resize(grey(image), WORKING)[..., 0] for image in (picture, reference)]
    return resize((block_search if search == "blocks" else dis_flow)(*pair), GRID)


def dis_flow(picture: Floats, reference: Floats) -> Floats:
    """OpenCV's dense inverse search, on pictures whose local brightness and contrast are levelled."""
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    flow.setFinestScale(0)
    flow.setCoarsestScale(2)
    flow.setPatchStride(4)
    flow.setGradientDescentIterations(12)
    found = flow.calc(_levelled(reference), _levelled(picture), None)  # type: ignore[call-overload]
    return found * (WIDTH / picture.shape[1])


def _levelled(picture: Floats) -> Floats:
    detail = picture - cv2.blur(picture, (21, 21))
    contrast = np.sqrt(np.abs(cv2.blur(detail * detail, (21, 21))) + 25)
    return np.clip(128 + 40 * detail / contrast, 0, 255).astype(np.uint8)


def block_search(picture: Floats, reference: Floats) -> Floats:
    """The paper's best-fit search by normalised cross-correlation, from coarse to fine."""
    found: Floats = np.zeros((1, 1, 2), np.float32)
    for shrink in (4, 4, 2, 2, 1):
        size = picture.shape[1] // shrink, picture.shape[0] // shrink
        found = resize(found, size)
        step = _best_step(rec_inverse(resize(picture, size), found), resize(reference, size))
        found = found + step * (WIDTH / size[0])
    return found


def _best_step(picture: Floats, reference: Floats) -> Floats:
    """For each block, the move of up to a pixel that correlates best, smoothed by how clearly it does."""
    height, width = picture.shape
    padded = np.pad(picture, 1, "edge")
    (mean, spread), (means, spreads) = _moments(reference), _moments(padded)
    windows = [(slice(1 + y, 1 + y + height), slice(1 + x, 1 + x + width)) for x, y in _STEPS.astype(int)]
    scores = np.array(
        [(cv2.blur(padded[at] * reference, _BLOCK) - means[at] * mean) / spreads[at] for at in windows]
    )
    scores /= spread
    best = scores.max(axis=0)
    # A soft maximum finds fractions of a pixel, and no move along an edge.
    votes = np.exp(20 * (scores - best))
    step = np.tensordot(votes / votes.sum(axis=0), _STEPS, (0, 0))
    trust = (np.maximum(best, 0) * (best - scores.mean(axis=0)))[..., None]
    return blur(step * trust, 2) / (blur(trust, 2) + 0.002)


def _moments(picture: Floats) -> tuple[Floats, Floats]:
    mean = np.asarray(cv2.blur(picture, _BLOCK), np.float32)
    return mean, np.sqrt(np.abs(cv2.blur(picture * picture, _BLOCK) - mean * mean) + 4)
