"""The parts of the reference face that the controls paint. Every texture has the reference's shape."""

import cv2
import numpy as np

from biover import Floats
from biover_plugins.prototypes.canvas import HEIGHT, WIDTH, nodes, oval
from biover_plugins.prototypes.cutout import Cutout, matte, mix, spread

_EYES = ([18, 19, 20, 21, 22, 30, 29, 28], [23, 24, 25, 26, 27, 33, 32, 31])
_BROWS = ([71, 72, 73, 74, 75, 76, 84, 83], [77, 78, 79, 80, 81, 82, 86, 85])
_LIPS = [*range(87, 94), 108, 107, 106, 105, 104]
# The left halves of outlines. Each corner is a point of the template, and a step across and down from it.
_MOUSTACHE = [(55, -5, 5), (55, -19, 5), (87, -3, -11), (87, -8, 3), (87, -1, 0), (88, 0, 2), (90, -5, 1)]
_BEARD = [
    (109, 0, -14),
    (110, 0, 0),
    (111, -1, 0),
    (125, -2, 1),
    (126, -2, 4),
    (127, -1, 8),
    (128, 0, 10),
    (129, -6, 11),
]
_CHEEK = [(109, 6, -40), (109, 7, 0), (109, 13, 32), (87, -22, -15), (87, -6, -8)]
_BEARDLESS = [*_CHEEK, (87, -1, 4), (87, 8, 17), (106, -9, 8), (106, -4, -3)]


class Regions:
    """Weights from 0 to 1."""

    def __init__(self, cutout: Cutout) -> None:
        points = self.points = cutout.points
        self.face, self.hair, self.strands = cutout.face, cutout.hair, cutout.strands
        self.eyes = matte(points[_EYES[0]], 1) + matte(points[_EYES[1]], 1)
        self.brows = matte(points[_BROWS[0]], 2) + matte(points[_BROWS[1]], 2)
        self.lips = matte(points[_LIPS], 1.2)
        self.skin = np.clip(cutout.head - cutout.hair, 0, 1) * (1 - cutout.top)
        #: Where skin tone is read: the cheeks and the nose, which no hair covers.
        self.cheeks = np.float32(1) * (oval(1.6, 0.22, 0.58) < 1)
        self.moustache = self._matte(_MOUSTACHE, 2) * (1 - 0.7 * self.lips)
        sideburns = ramp(height(), points[109, 1] - 14, points[109, 1])
        self.beard = (
            self._matte(_BEARD, 1.6) * (1 - self._matte(_BEARDLESS, 4.5)) * (1 - self.lips) * sideburns
        )

    def _matte(self, outline: list[tuple[int, int, int]], softness: float) -> Floats:
        half = np.array([np.add(self.points[index], (x, y)) for index, x, y in outline])
        return matte(np.vstack([half, mirrored(half[::-1])]), softness)


def mirrored(points: Floats) -> Floats:
    return points * (-1, 1) + (WIDTH - 1, 0)


def height() -> Floats:
    return nodes((WIDTH, HEIGHT))[..., 1:]


def ramp(values: Floats, start: float, end: float) -> Floats:
    """A smooth step, from 0 at `start` to 1 at `end`."""
    share = np.clip((values - float(start)) / float(end - start), 0, 1)
    return share * share * (3 - 2 * share)


def layer(picture: Floats, region: Floats) -> Floats:
    """The region's own colours, also on its soft edge, where the picture mixes them with the neighbours'."""
    solid = ramp(region, 0.9, 1)
    return mix(spread(picture, solid, 1.5), picture, solid)


def noise(seed: int, across: float, down: float) -> Floats:
    """Streaks of that width and length, with a standard deviation of 1."""
    white = np.random.default_rng(seed).standard_normal((HEIGHT, WIDTH), np.float32)
    streaks = np.asarray(cv2.GaussianBlur(white, (0, 0), across, sigmaY=down), np.float32)
    return (streaks / streaks.std())[..., None]
