"""Cutting the head out of its photo.

Loose hair and clothes have no counterpart in other photos, so mixing them leaves ghosts. The hair's outline
becomes part of the shape instead, and every texture gets the same backdrop and a plain top.
"""

import cv2
import numpy as np

from biover import Floats
from biover_plugins.prototypes import landmarks as marks
from biover_plugins.prototypes.canvas import (
    BACKDROP,
    EYES,
    HEIGHT,
    WIDTH,
    blur,
    grey,
    inner_face,
    nodes,
    oval,
)
from biover_plugins.prototypes.operators import sample

_ANGLES = np.radians(np.linspace(166, 14, 19))
_RAYS = np.column_stack([np.cos(_ANGLES), -np.sin(_ANGLES)])
_TOP = np.array([62, 70, 86], np.float32)


def hair_outline(picture: Floats, points: Floats) -> Floats:
    """Points from ear to ear over the crown, where the head ends and the plain backdrop starts."""
    backdrop = np.median(np.hstack([picture[:, :6], picture[:, -6:]])[: int(EYES[1])], axis=(0, 1))
    difference = blur(picture, 1.5) - backdrop
    head = (difference.mean(axis=2) < -45) | (np.ptp(difference, axis=2) > 22)
    radii = np.arange(60.0, 160.0)
    solid = sample(blur(head.astype(np.float32), 2), EYES + _RAYS[:, None] * radii[:, None]) > 0.6
    hairline = (points[marks.HAIRLINE] - EYES) @ (1, -1j)
    least = np.interp(-_ANGLES, np.sort(-np.angle(hairline * -1j) - np.pi / 2), np.abs(hairline)) + 4
    ears = (points[120, 0] - points[115, 0]) / 2
    least = np.maximum(least, 1 / np.hypot(_RAYS[:, 0] / ears, _RAYS[:, 1] / least.max()))
    reach = radii[0] + (solid | (radii < least[:, None])).cumprod(axis=1).sum(axis=1)
    # Hair that stands far out would drag the ears' neighbourhood with it.
    reach = np.minimum(reach, least + 2 + 32 * np.sin(_ANGLES) ** 2)
    depth = np.polynomial.Polynomial.fit(_ANGLES, reach - least, 2)(_ANGLES)
    smooth = np.polynomial.Polynomial.fit(_ANGLES, least + np.maximum(depth, 0), 4)(_ANGLES)
    return EYES + _RAYS * np.maximum(smooth, least)[:, None]


def matte(points: Floats, softness: float = 0.6) -> Floats:
    """1 inside the smooth closed curve through the points, and 0 outside."""
    for _ in range(3):
        following = np.roll(points, -1, axis=0)
        middle = (9 * (points + following) - np.roll(points, 1, axis=0) - np.roll(points, -2, axis=0)) / 16
        points = np.stack([points, middle], axis=1).reshape(-1, 2)
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    cv2.fillPoly(mask, [np.round(points * 16).astype(np.int32)], [255], cv2.LINE_AA, 4)
    return blur(mask[..., None].astype(np.float32) / 255, softness)


def spread(picture: Floats, weight: Floats, sigma: float) -> Floats:
    """The local mean of the weighted pixels, which reaches past where there are any."""
    overall = average(picture, weight)
    return (blur(picture * weight, sigma) + 1e-3 * overall) / (blur(weight, sigma) + 1e-3)


def mix(under: Floats, over: Floats, weight: Floats | float) -> Floats:
    return under + weight * (over - under)


class Cutout:
    """The regions of the reference face, and the cleaning of pictures that have its shape."""

    def __init__(self, points: Floats, outline: Floats) -> None:
        self.points, self.outline = points, outline
        height = nodes((WIDTH, HEIGHT))[..., 1:]
        face = matte(points[marks.HAIRLINE + marks.JAW[::-1]])
        ears = matte(points[[109, *marks.LEFT_EAR, 111]]) + matte(points[[112, *marks.RIGHT_EAR, 114]])
        left, right = points[115] + (3, 0), points[120] - (3, 0)  # just inside the tops of the ears
        skull = matte(np.vstack([points[185], left, outline, right, points[187]]), 1.2)
        neck, self.top = _body(points)
        self.strands = _strands()
        ragged = np.clip((skull - 0.5) * 1.6 + 0.5 + 0.8 * self.strands * skull * (1 - skull), 0, 1)
        self.head = np.clip(face + ragged + _shrunk(face + ears, 1) + neck, 0, 1)
        self.core = _shrunk(self.head * (1 - self.top), 3)
        self.face = np.clip(blur(face, 2.5) * 2 - 1, 0, 1)
        temples = np.clip((float(points[109, 1]) + 16 - height) / 14, 0, 1)
        edge = blur(face, 2.5)
        hairline = np.clip(1.3 - 1.6 * edge + 0.7 * self.strands * edge * (1 - edge), 0, 1)
        self.hair = hairline * (1 - np.clip(blur(ears, 1), 0, 1)) * temples * self.head
        self.forehead = np.clip((float(points[[73, 74, 79, 80], 1].mean()) - 1 - height) / 8, 0, 1)

    def clean(self, pictures: Floats) -> Floats:
        """Heads on the common backdrop, with foreheads, ears and necks that no hair or collar hides."""
        tones = np.array([average(picture, inner_face()) for picture in pictures])[:, None, None]
        bare: Floats = np.median(pictures / (tones + 1), axis=0)
        bare = mix(spread(bare, self.core, 2), bare, self.core)
        backdrop = BACKDROP + 6 - 7 * oval(4, -2.5, 2.5)
        top: Floats = _TOP * (0.55 + 0.55 * blur(self.top, 7) - 0.25 * blur(self.core, 9))
        top = top if pictures.shape[3] == 3 else grey(top)
        heads = (self._head(picture, bare * tone) for picture, tone in zip(pictures, tones, strict=True))
        return np.array([mix(mix(backdrop, head, self.head), top, self.top) for head in heads], np.float32)

    def _head(self, picture: Floats, bare: Floats) -> Floats:
        fringe = np.clip(blur(1.0 * (grey(picture) < 0.7 * grey(bare)), 3) * 4, 0, 1) * self.forehead
        skin = mix(bare, picture, self.face * (1 - fringe))
        skin += 0.7 * (skin - blur(skin, 1))  # what two warps and the averaging will take away
        hair = _shrunk(self.hair, 2) * (grey(picture) < BACKDROP - 40)
        colour = mix(average(picture, hair), spread(picture, hair, 8), 0.35)
        sheen = 0.55 + 0.45 * blur(self.hair, 6)
        return mix(skin, colour * sheen + self.strands * (2 + 0.06 * colour), self.hair)


def _body(points: Floats) -> tuple[Floats, Floats]:
    """The neck, and a crew-necked top."""

    def both_sides(half: list[tuple[float, float]]) -> Floats:
        right = np.add(half, (0, low))
        return np.add(np.vstack([right, right[::-1] * (-1, 1)]), (EYES[0], 0))

    (side, low), (jaw, high) = points[[marks.NECK[1], 132]] - (EYES[0], 0)
    neck = both_sides(
        [(jaw - 8, high - low - 10), (side - 4, (high - low) / 2), (side - 2, 0), (side + 3, 16), (side, 60)]
    )
    shoulder = [
        (side - 1, 4),
        (side + 9, 9),
        (side + 40, 25),
        (side + 90, 44),
        (side + 140, 80),
        (side + 90, 200),
    ]
    top = both_sides([(side * 0.3, 42), (side * 0.75, 28), (side - 5, 11), *shoulder])
    return matte(neck), matte(top)


def _shrunk(mask: Floats, sigma: float) -> Floats:
    return np.clip(blur(np.minimum(mask, 1), sigma) * 3 - 2, 0, 1)


def average(picture: Floats, weight: Floats) -> Floats:
    return weight.ravel() @ picture.reshape(weight.size, -1) / (weight.sum() + 1e-6)


def _strands() -> Floats:
    """Streaks combed away from the brow. Averaging wipes out real strands, and leaves felt."""
    x, y = np.moveaxis(nodes((WIDTH, HEIGHT)) - EYES + (0, 45), 2, 0)
    radius, angle = np.hypot(x, y), np.arctan2(np.abs(x), -y)
    white = np.random.default_rng(0).standard_normal((HEIGHT, WIDTH), np.float32)
    noise = cv2.GaussianBlur(white, (0, 0), 0.5, sigmaY=5)
    streaks = sample(np.asarray(noise), np.dstack([20 + 70 * angle - 0.004 * angle * radius**2 + 40, radius]))
    return (streaks / streaks.std())[..., None]
