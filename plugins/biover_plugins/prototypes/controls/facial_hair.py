"""A beard and a moustache, drawn in the colour of the hair. An average of real ones has no strands."""

import numpy as np

from biover import Floats
from biover_plugins.prototypes.canvas import EYES, HEIGHT, WIDTH, blur, grey, nodes
from biover_plugins.prototypes.controls.regions import Regions, height, noise, ramp
from biover_plugins.prototypes.cutout import average, mix
from biover_plugins.prototypes.operators import sample

GROWTH = {"none": 0.0, "stubble": 0.5, "full": 1.0}


class Growth:
    """The hair of one region. `lean` is how far its strands point away from the middle, or towards it."""

    def __init__(self, regions: Regions, reference: Floats, region: Floats, lean: float) -> None:
        self._region, self._cheeks = region, regions.cheeks
        self._shaven = np.clip(3 * blur(region, 4), 0, 1) * regions.face * (1 - regions.lips)
        self._bare = reference / average(reference, regions.cheeks)
        self._shading = np.clip(blur(grey(self._bare), 3), 0.5, 1) + 0.15
        self._stubble = 0.4 * noise(2, 0.3, 0.4)
        self._strands = _leaning(noise(3, 0.45, 2), lean, region)
        self._tufts = _leaning(noise(4, 0.6, 2.5), lean, region)

    def level(self, picture: Floats) -> float:
        """An undrawn face has stubble at most, which shows as a shadow."""
        bare = self._bare * average(picture, self._cheeks)
        shadow = 1 - average(picture, self._shaven).mean() / average(bare, self._shaven).mean()
        return float(np.clip(2.5 * shadow, 0, GROWTH["stubble"]))

    def shaved(self, picture: Floats) -> Floats:
        bare = self._bare * average(picture, self._cheeks)
        return mix(picture, bare, self._shaven * ramp(grey(bare) / (grey(blur(picture, 2)) + 1), 0.92, 1.08))

    def grown(self, picture: Floats, level: float, colour: Floats) -> Floats:
        length = float(np.interp(level, (GROWTH["stubble"], 0.9), (0, 1)))
        density = self._region * level
        hairs = mix(self._stubble, self._strands, length)
        cover = np.clip(density * 0.95 + 0.55 * hairs * density * (1.12 - density), 0, 1)
        return mix(picture, self._shading * (0.85 * colour + self._tufts * (4 + 0.08 * colour)), cover)


def _leaning(streaks: Floats, lean: float, region: Floats) -> Floats:
    x, y = np.moveaxis(nodes((WIDTH, HEIGHT)), 2, 0)
    shift = lean * np.tanh((x - EYES[0]) / 35) * (y - average(height(), region))
    return sample(streaks, np.dstack([x - shift, y]))
