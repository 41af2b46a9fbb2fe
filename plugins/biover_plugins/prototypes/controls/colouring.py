"""Skin tone and hair colour."""

import numpy as np

from biover import Floats
from biover_plugins.prototypes.canvas import blur, grey
from biover_plugins.prototypes.controls.regions import Regions, layer, noise, ramp
from biover_plugins.prototypes.cutout import average, mix

SKIN_TONES = {"pale": -1.0, "light": -0.5, "medium": 0.0, "brown": 0.5, "dark": 1.0}
#: In an order in which each blends into the next.
HAIR_COLOURS = {"white": -2.0, "grey": -1.0, "black": 0.0, "brown": 1.0, "blond": 2.0, "red": 3.0}

# Of the cheeks, at each tone. They follow the training photos, and go a little past them.
_SKIN = np.array([(204, 167, 155), (186, 145, 131), (156, 116, 97), (122, 89, 74), (88, 64, 54)], np.float32)
_HAIR = np.array(
    [(182, 179, 174), (118, 115, 113), (30, 28, 29), (78, 61, 51), (160, 134, 100), (116, 68, 48)], np.float32
)


class Colouring:
    def __init__(self, regions: Regions, reference: Floats, tone: Floats) -> None:
        """`tone` is the texture component that goes from dark skin to light."""
        self._reference, self._tone = reference, tone / average(tone, regions.cheeks).mean()
        self._regions = regions
        self._solid_hair = ramp(regions.hair, 0.9, 1)
        sheen = 0.35 + 0.65 * blur(regions.hair, 6)
        self._sheen = sheen / average(sheen, self._solid_hair)
        self._strands = regions.strands + 1.5 * blur(regions.strands, 2) + 0.3 * noise(1, 0.5, 0.8)

    def skin_colour(self, picture: Floats) -> Floats:
        return average(picture, self._regions.cheeks)

    def hair_colour(self, picture: Floats) -> Floats:
        return average(picture, self._solid_hair)

    def levels(self, picture: Floats) -> dict[str, float]:
        """By brightness. Unpainted hair lies between black and blond."""
        skin = np.interp(-self.skin_colour(picture).mean(), -_SKIN.mean(axis=1), list(SKIN_TONES.values()))
        hair = np.interp(self.hair_colour(picture).mean(), _HAIR[2:5].mean(axis=1), (0, 1, 2))
        return {"skin_tone": float(skin), "hair_colour": float(hair)}

    def with_skin(self, picture: Floats, colour: Floats) -> Floats:
        """A gain keeps the face's shading and marks. It is uneven: dark skin has stronger highlights."""
        regions = self._regions
        gain = self._typical(colour) / self._typical(self.skin_colour(picture))
        gain *= colour / self.skin_colour(picture * gain)
        return picture + regions.skin * layer(picture, regions.skin) * (gain - 1)

    def _typical(self, colour: Floats) -> Floats:
        """The mean face at about that tone. The component goes grey if it is followed all the way."""
        lighter = colour.mean() - self.skin_colour(self._reference).mean()
        return layer(np.maximum(self._reference + self._tone * (0.8 * lighter), 8), self._regions.skin)

    def with_hair(self, picture: Floats, colour: Floats) -> Floats:
        regions = self._regions
        hair = colour * self._sheen + self._strands * (3 + 0.04 * colour)
        picture = picture + regions.hair * (hair - layer(picture, regions.hair))
        # Brows are darker than the hair, and follow it only part of the way.
        darkness = 1 - grey(picture) / self.skin_colour(picture).mean()
        return mix(
            picture, (0.7 + 0.05 * self._strands) * colour, 0.35 * regions.brows * ramp(darkness, 0.15, 0.55)
        )


def skin_at(level: float) -> Floats:
    return _between(level, SKIN_TONES, _SKIN)


def hair_at(level: float) -> Floats:
    return _between(level, HAIR_COLOURS, _HAIR)


def _between(level: float, levels: dict[str, float], colours: Floats) -> Floats:
    return np.array([np.interp(level, list(levels.values()), channel) for channel in colours.T], np.float32)
