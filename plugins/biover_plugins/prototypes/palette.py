"""Colouring a random face. Sums of components stray into grey skin and green hair, which no one has."""

import numpy as np

from biover import Floats
from biover_plugins.prototypes.canvas import BACKDROP, WIDTH, inner_face
from biover_plugins.prototypes.cutout import Cutout, average, mix

#: The normal scores at which distributions are recorded. Draws go no further out.
SCORES = np.linspace(-2, 2, 9)


def ramps(pictures: Floats, cutout: Cutout) -> Floats:
    """The colours of skin and of hair from darkest to lightest, each averaged over its neighbours in rank."""
    from scipy.special import ndtr

    ranks = (np.arange(len(pictures)) + 0.5) / len(pictures)
    weights = np.exp(-0.5 * np.square((ndtr(SCORES)[:, None] - ranks) / 0.07))
    colours = (
        np.array([average(picture, region) for picture in pictures])
        for region in (inner_face(), cutout.hair * cutout.core)
    )
    return np.array(
        [
            weights @ palette[palette.mean(axis=1).argsort()] / weights.sum(axis=1)[:, None]
            for palette in colours
        ]
    )


class Palette:
    """Masks have every channel and colours a whole row, since NumPy broadcasts slowly along a short axis."""

    def __init__(self, reference: Floats, cutout: Cutout, colours: Floats) -> None:
        self.reference, (self.skin_ramp, self.hair_ramp) = reference, colours
        self.core, self.hair, self.top, self.backdrop = (
            mask.repeat(reference.shape[2], axis=2)
            for mask in (cutout.core, cutout.hair, cutout.top, BACKDROP * (1 - cutout.head))
        )
        self.mean_hair = average(reference, cutout.hair * cutout.core)

    def recolour(self, texture: Floats, rng: np.random.Generator) -> Floats:
        """Give the skin the hue of real skin as light, and pick a colour for the hair and the top."""
        picture: Floats = self.reference + texture
        skin = average(picture, inner_face())
        tone = float(np.interp(skin.mean(), self.skin_ramp.mean(axis=1), SCORES))
        picture *= 1 + self.core * _row(0.7 * (_at(tone, self.skin_ramp) / skin - 1))
        hair = _at(0.7 * tone + 0.7 * rng.standard_normal(), self.hair_ramp) / self.mean_hair
        picture = mix(picture, (self.reference - self.backdrop) * _row(hair) + self.backdrop, self.hair)
        dye = rng.uniform(-25, 45) + rng.uniform(-12, 12) * np.array([1, 0, -1]) + rng.uniform(-6, 6, 3)
        return picture + self.top * _row(dye[: len(skin)].astype(np.float32)) - self.reference


def _row(colour: Floats) -> Floats:
    return np.tile(colour, (WIDTH, 1))


def _at(score: float, ramp: Floats) -> Floats:
    return np.array([np.interp(score, SCORES, channel) for channel in ramp.T], np.float32)
