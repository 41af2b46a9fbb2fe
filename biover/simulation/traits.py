"""Things that people wear, drawn on a photo. Two strangers in the same ones look alike to an extractor."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from biover.toolkit.geometry import FRONTAL, similarity, transform
from biover.types.faces import Floats, Image

# Shapes are given in the frame of `FRONTAL`: 112 units square, with the eyes at y = 52 and the mouth at 92.
EYES_X, EYES_Y, MIDDLE_X = (38, 74), 52, 56


class Overlay:
    """Paints on a copy of a photo, in coordinates that follow its face."""

    def __init__(self, image: Image, landmarks: Floats) -> None:
        self.image = image.copy()
        self._matrix = similarity(FRONTAL, landmarks)
        self._scale = float(np.hypot(*self._matrix[0, :2]))

    def fill(self, points: ArrayLike, colour: ArrayLike, opacity: float = 1.0) -> None:
        mask = np.zeros(self.image.shape[:2], np.uint8)
        cv2.fillPoly(mask, [self._pixels(points)], (255,), cv2.LINE_AA)
        self.blend(mask, colour, opacity)

    def stroke(self, points: ArrayLike, colour: ArrayLike, width: float, opacity: float = 1.0) -> None:
        mask = np.zeros(self.image.shape[:2], np.uint8)
        thickness = max(round(width * self._scale), 1)
        cv2.polylines(mask, [self._pixels(points)], False, (255,), thickness, cv2.LINE_AA)
        self.blend(mask, colour, opacity)

    def _pixels(self, points: ArrayLike) -> np.ndarray:
        return np.rint(transform(self._matrix, np.asarray(points, float))).astype(np.int32)

    def blend(self, mask: Image, colour: ArrayLike, opacity: float) -> None:
        covered = mask > 0
        alpha = mask[covered, None] * (opacity / 255)
        paint = np.broadcast_to(colour, self.image.shape)[covered]
        self.image[covered] = np.clip(self.image[covered] * (1 - alpha) + paint * alpha, 0, 255)


def oval(x: float, y: float, width: float, height: float, squareness: float = 1.0) -> Floats:
    """The outline about (x, y) with those half axes: an ellipse at 1, and nearly a rectangle at 3."""
    angles = np.linspace(0, 2 * np.pi, 41)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.sign(circle) * np.abs(circle) ** (1 / squareness) * (width, height) + (x, y)


def any_colour(rng: Generator) -> Floats:
    """Black, white or any colour, a third of the time each."""
    choices = np.array([rng.uniform(0, 35) * np.ones(3), rng.uniform(215, 255, 3), rng.uniform(0, 255, 3)])
    return choices[rng.integers(3)]


def hair_colour(rng: Generator) -> Floats:
    return rng.choice([15, 30, 60, 110, 190]) * rng.uniform((1, 0.75, 0.55), (1, 0.95, 0.8))


def textured(overlay: Overlay, colour: Floats, rng: Generator) -> Floats:
    """Cloth or hair: a colour with grain and folds."""
    height, width = overlay.image.shape[:2]
    folds = rng.normal(0, max(rng.uniform(-12, 25), 0), rng.integers(3, 80, 2))
    return colour + cv2.resize(folds, (width, height), interpolation=cv2.INTER_CUBIC)[..., None]


def _spectacles(overlay: Overlay, rng: Generator, tint: Floats, opacity: float) -> None:
    width, height, squareness = rng.uniform((13, 8, 1), (18, 16, 2.5))
    squareness = 1 if rng.random() < 0.4 else squareness
    frame = any_colour(rng) if rng.random() < 0.3 else np.full(3, rng.uniform(0, 40))
    thickness, y = rng.uniform(1, 5), EYES_Y + rng.uniform(-1, 2.5)
    for x, temple in zip(EYES_X, (12, 100), strict=True):
        lens = oval(x, y, width, height, squareness)
        overlay.fill(lens, tint, opacity)
        overlay.stroke(lens, frame, thickness)
        overlay.stroke([(x + np.sign(temple - x) * width, y - 2), (temple, y - 3)], frame, thickness)
    overlay.stroke([(EYES_X[0] + width, y - 2), (EYES_X[1] - width, y - 2)], frame, thickness)


def glasses(overlay: Overlay, rng: Generator) -> None:
    _spectacles(overlay, rng, np.full(3, 200.0), rng.uniform(0, 0.12))


def sunglasses(overlay: Overlay, rng: Generator) -> None:
    tint = rng.uniform(0, 35, 3) if rng.random() < 0.75 else rng.uniform(20, 200, 3)
    _spectacles(overlay, rng, textured(overlay, tint, rng), min(rng.uniform(0.88, 1.1), 1))


def eye_bar(overlay: Overlay, rng: Generator) -> None:
    """A censor's bar, a blindfold or a low fringe."""
    width, top, bottom = rng.uniform((32, 8, 7), (50, 35, 14))
    bar = oval(MIDDLE_X, EYES_Y + (bottom - top) / 2, width, (bottom + top) / 2, 6)
    overlay.fill(bar, textured(overlay, any_colour(rng), rng))


def mask(overlay: Overlay, rng: Generator) -> None:
    """A surgical mask, or a scarf over the nose."""
    top, sag, width, chin, bottom = rng.uniform((55, 0, 28, 10, 108), (70, 10, 48, 45, 135))
    right = np.array([(0, top), (width, top + sag), (width - 3, 98), (chin, bottom)])
    outline = np.vstack([right, right[::-1] * (-1, 1)])
    colour = rng.uniform((110, 170, 200), (190, 215, 245)) if rng.random() < 0.3 else any_colour(rng)
    overlay.fill(outline + np.array([MIDDLE_X, 0]), textured(overlay, colour, rng))


def beard(overlay: Overlay, rng: Generator) -> None:
    cheek, length, opacity = rng.uniform((66, 118, 0.55), (86, 145, 1.05))
    hair = textured(overlay, hair_colour(rng), rng)
    if rng.random() < 0.7:
        right = np.array([(0, 99), (17, 97), (24, 88), (40, cheek), (37, 104), (20, length - 5), (0, length)])
        outline = np.vstack([right, right[::-1] * (-1, 1)])
        overlay.fill(outline + np.array([MIDDLE_X, 0]), hair, min(opacity, 1))
    overlay.fill(oval(MIDDLE_X, 84, rng.uniform(15, 24), rng.uniform(2.5, 5)), hair, min(opacity, 1))


def hat(overlay: Overlay, rng: Generator) -> None:
    brim, cloth = rng.uniform(26, 42), textured(overlay, any_colour(rng), rng)
    overlay.fill(oval(MIDDLE_X, brim - 30, rng.uniform(46, 60), 30, rng.uniform(2, 5)), cloth)


def head_covering(overlay: Overlay, rng: Generator) -> None:
    width, height = rng.uniform((34, 42), (42, 52))
    ring = oval(MIDDLE_X, 70, width + 25, height + 25, 1.1)
    overlay.stroke(ring, textured(overlay, any_colour(rng), rng), 50)


def make_up(overlay: Overlay, rng: Generator) -> None:
    shadow, lips = rng.uniform(0, 160, 3), rng.uniform((90, 0, 0), (230, 50, 90))
    for x in EYES_X:
        overlay.fill(oval(x, EYES_Y - 4, 10, 4), shadow, rng.uniform(0.3, 0.7))
        overlay.stroke([(x - 10, EYES_Y - 10), (x, EYES_Y - 13), (x + 10, EYES_Y - 10)], (20, 15, 10), 3, 0.8)
    overlay.fill(oval(MIDDLE_X, 93, 16, 6), lips, rng.uniform(0.5, 0.9))


def patches(overlay: Overlay, rng: Generator) -> None:
    """Plasters, stickers or face paint, anywhere."""
    for _ in range(rng.integers(1, 4)):
        x, y, width, height = rng.uniform((22, 22, 4, 4), (90, 108, 18, 14))
        overlay.fill(oval(x, y, width, height, rng.uniform(1, 4)), any_colour(rng), rng.uniform(0.6, 1))


def lines(overlay: Overlay, rng: Generator) -> None:
    """Scratches, a stamp's rim, a pen, or strands of hair."""
    colour, width, opacity = any_colour(rng), rng.uniform(0.7, 3), rng.uniform(0.5, 1)
    for _ in range(rng.integers(2, 8)):
        overlay.stroke(oval(*rng.uniform((-20, -20, 15, 15), (130, 130, 90, 90))), colour, width, opacity)


def writing(overlay: Overlay, rng: Generator) -> None:
    """A watermark or a stamp's text across the face."""
    mask = np.zeros(overlay.image.shape[:2], np.uint8)
    height = len(mask) * rng.uniform(0.04, 0.14)
    for y in np.arange(height, len(mask), height * rng.uniform(1.4, 4)):
        words = "".join(map(chr, rng.integers(48, 91, 60)))
        cv2.putText(
            mask, words, (0, int(y)), cv2.FONT_HERSHEY_SIMPLEX, height / 24, (255,), 1 + int(height / 12)
        )
    overlay.blend(mask, any_colour(rng), rng.uniform(0.3, 0.9))


def eye_patch(overlay: Overlay, rng: Generator) -> None:
    """A patch, a hand or hair over one side."""
    x, (width, height) = rng.choice(EYES_X), rng.uniform((11, 9), (18, 30))
    overlay.fill(oval(x, EYES_Y, width, height, rng.uniform(1, 3)), textured(overlay, any_colour(rng), rng))


def cartoon(overlay: Overlay, rng: Generator) -> None:
    """A drawn face in place of the real one."""
    skin = rng.uniform(110, 255) * rng.uniform((1, 0.7, 0.3), (1, 0.92, 0.8))
    ink, pen = np.full(3, rng.uniform(0, 70)), rng.uniform(0.8, 3)
    overlay.image[:] = rng.uniform(60, 255, 3)
    overlay.fill(oval(MIDDLE_X, 52, *rng.uniform((44, 58), (58, 70))), rng.uniform(0, 140, 3))
    overlay.fill(oval(MIDDLE_X, 64, *rng.uniform((38, 50, 0.9), (52, 64, 1.4))), skin)
    width, height, pupil, brow, tilt = rng.uniform((6, 3, 2, 9, -3), (12, 9, 5, 16, 3))
    for x, side in zip(EYES_X, (-1, 1), strict=True):
        overlay.fill(oval(x, EYES_Y, width, height), (255, 255, 255))
        overlay.fill(oval(x, EYES_Y, pupil, pupil), ink)
        overlay.stroke(
            [(x - 9, EYES_Y - brow - side * tilt), (x + 9, EYES_Y - brow + side * tilt)], ink, pen + 1
        )
    overlay.stroke(oval(MIDDLE_X, *rng.uniform((64, 2, 2), (74, 7, 7)))[:21], ink, pen)
    mouth = oval(MIDDLE_X, *rng.uniform((84, 9, 2), (96, 20, 9)))
    overlay.fill(mouth[: rng.choice([21, 41])], rng.uniform((60, 0, 0), (230, 80, 90)))


TRAITS: dict[str, Callable[[Overlay, Generator], None]] = {
    draw.__name__: draw
    for draw in (
        glasses, sunglasses, eye_bar, mask, beard, hat, head_covering, make_up, patches, lines, writing,
        eye_patch, cartoon,
    )
}  # fmt: skip
