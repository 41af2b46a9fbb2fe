"""Age: the mean change between FairFace's age bands, and the fine wrinkles that a mean wipes out."""

from pathlib import Path

import cv2
import numpy as np
from numpy.polynomial import polynomial

from biover import Floats, read_model
from biover_plugins.prototypes import landmarks as marks
from biover_plugins.prototypes.canvas import HEIGHT, WIDTH, blur, oval, resize, whole_head
from biover_plugins.prototypes.components import unpack
from biover_plugins.prototypes.controls.regions import Regions, mirrored, noise, ramp
from biover_plugins.prototypes.cutout import mix, spread
from biover_plugins.prototypes.operators import interpolator

SHIPPED = Path(__file__).with_name("ageing.biover")
AGES = {"teenage": 18.0, "young": 27.0, "middle_aged": 50.0, "old": 75.0}
#: What an unchanged face counts as, and the ages that the two stored changes lead to.
OWN_AGE, BAND_AGES = AGES["young"], {"younger": 15.0, "older": 65.0}

_SHADOW = np.array([0.9, 1.05, 1.1], np.float32)  # skin is redder in its folds
# On the left half of the reference: the points of each line, its depth, and the age at which it starts.
_WRINKLES = [
    ([(88, 119), (102, 114), (120, 115), (139, 118)], 1.0, 32),
    ([(87, 109), (103, 104), (121, 105), (139, 107)], 0.9, 38),
    ([(96, 97), (110, 94), (125, 95), (139, 97)], 0.7, 48),
    ([(100, 126), (114, 124), (126, 126), (139, 127)], 0.5, 55),
    ([(132, 130), (134, 138), (134, 146), (133, 152)], 0.9, 42),
    ([(85, 162), (79, 161), (73, 159), (68, 156)], 0.8, 38),
    ([(85, 165), (79, 166), (73, 167), (67, 168)], 0.9, 34),
    ([(86, 168), (81, 172), (76, 176), (71, 182)], 0.7, 45),
    ([(119, 168), (111, 174), (99, 176), (86, 172)], 0.8, 32),
    ([(122, 170), (113, 180), (100, 185), (84, 181)], 1.0, 42),
    ([(119, 200), (109, 211), (101, 224), (98, 242)], 1.2, 32),
    ([(110, 239), (105, 247), (103, 257), (104, 270)], 1.0, 48),
    ([(92, 212), (88, 226), (89, 242), (95, 258)], 0.5, 58),
    ([(122, 263), (128, 259), (134, 258), (139, 258)], 0.6, 48),
    ([(88, 296), (102, 306), (120, 312), (139, 314)], 0.7, 45),
    ([(96, 311), (108, 319), (124, 324), (139, 325)], 0.6, 55),
]


class Ageing:
    def __init__(self, regions: Regions) -> None:
        state = read_model(SHIPPED)
        self._shapes = {band: state[f"{band}/shape"].astype(np.float32) for band in BAND_AGES}
        self._shapes["older"] += _sagging(regions.points)
        self._gains = {band: unpack(f"{band}/gain", state) for band in BAND_AGES}
        self._wrinkles, self._onsets = _wrinkles()
        bare = regions.skin * (1 - regions.eyes) * (1 - regions.lips)
        self._wrinkles *= bare
        self._bare = ramp(blur(bare * (1 - regions.brows), 3), 0.8, 1) * ramp(oval(0.7, 0.4, 0.8), 1, 2)
        #: How far lips, brows and eyes lose their contrast with the skin.
        self._fading = 0.25 * blur(regions.lips, 1) + 0.2 * regions.brows + 0.1 * blur(regions.eyes, 2)
        self._mottle = (0.012 * noise(5, 0.6, 0.6) + 0.008 * noise(6, 2, 2)) * bare

    def shape(self, age: float) -> Floats:
        band, share = _band(age)
        return self._shapes[band] * share

    def aged(self, picture: Floats, age: float) -> Floats:
        """The shading is a factor and not a sum, so that it suits every skin tone."""
        band, share = _band(age)
        if band == "younger":
            smooth = mix(picture, spread(picture, self._bare, 3), 0.5 * share * self._bare)
            return smooth * np.exp(0.5 * share * self._gains[band] * _SHADOW)
        faded = mix(picture, 0.88 * spread(picture, self._bare, 7), share * self._fading)
        depth = np.clip((age - self._onsets) / 26, 0, 1.5)
        return faded * np.exp(((self._gains[band] + self._mottle) * share + self._wrinkles * depth) * _SHADOW)


def _band(age: float) -> tuple[str, float]:
    band = "older" if age > OWN_AGE else "younger"
    return band, (age - OWN_AGE) / (BAND_AGES[band] - OWN_AGE)


def _sagging(points: Floats) -> Floats:
    """Thinner lips, and jowls. The bands' means are too unclear at the mouth and the jaw to show them."""
    steering = points[marks.STEERING]
    moves = np.zeros_like(points)
    moves[[88, 89, 90, 91, 92], 1] = 2.0
    moves[[104, 105, 106, 107, 108], 1] = -2.8
    moves[[87, 93], 1] = 1.2
    moves[[127, 131]] = (-1.5, 2.5), (1.5, 2.5)
    return (interpolator(steering) @ moves[marks.STEERING]).astype(np.float32) * whole_head()


def _wrinkles() -> tuple[Floats, Floats]:
    """The logarithm of their shading, and the age at which each pixel's starts."""
    rng = np.random.default_rng(0)
    grooves = np.zeros((HEIGHT, WIDTH, 1), np.float32)
    onsets = np.zeros_like(grooves)
    for points, depth, onset in _WRINKLES:
        joined = points[-1][0] == WIDTH // 2 - 1  # it goes on into its mirror image
        for side in (np.array(points, float), mirrored(np.array(points, float))):
            side[:-1] += rng.normal(0, 0.8, (3, 2))  # no face is symmetric
            groove = depth * _groove(side, joined)
            grooves += groove
            onsets += groove * onset
    onsets = (blur(onsets, 2.5) + 1e-4) / (blur(grooves, 2.5) + 2e-6)
    grooves *= 1 + 0.25 * noise(7, 3, 3)
    # The light comes from above, so the skin under a groove catches it.
    shading = (
        0.14 * np.roll(blur(grooves, 1.2), 2, axis=0) - 0.13 * blur(grooves, 0.6) - 0.25 * blur(grooves, 1.8)
    )
    return shading, onsets


def _groove(points: Floats, joined: bool) -> Floats:
    """The cubic through four points, fading out at its free ends. It is drawn large, and then reduced."""
    along = np.linspace(0, 1, 120)
    line = polynomial.polyval(along, polynomial.polyfit(np.linspace(0, 1, 4), points, 3)).T
    strength = np.sin(np.pi * along * (0.5 if joined else 1)).clip(0) ** 0.7
    large = np.zeros((4 * HEIGHT, 4 * WIDTH, 1), np.float32)
    for place, value in zip((4 * line).round().astype(int).tolist(), strength, strict=True):
        cv2.circle(large, place, 2, [value], -1)
    return resize(large)
