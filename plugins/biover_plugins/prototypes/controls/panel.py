"""The controls together: where a face stands on each, and the face with some of them set."""

from collections.abc import Mapping

import numpy as np

from biover import Floats, Property
from biover_plugins.prototypes.canvas import grey, nodes
from biover_plugins.prototypes.controls.ageing import AGES, OWN_AGE, Ageing
from biover_plugins.prototypes.controls.colouring import HAIR_COLOURS, SKIN_TONES, Colouring, hair_at, skin_at
from biover_plugins.prototypes.controls.facial_hair import GROWTH, Growth
from biover_plugins.prototypes.controls.proportions import REACH, Proportions
from biover_plugins.prototypes.controls.regions import Regions, ramp
from biover_plugins.prototypes.cutout import mix
from biover_plugins.prototypes.operators import Vector
from biover_plugins.prototypes.space import FINISHES, FaceSpace

#: The ends of the gender control, in levels of the prototypes. Many seeds lie past the prototypes themselves.
GENDER_REACH = 1.6


class Panel:
    def __init__(self, space: FaceSpace) -> None:
        self._space, regions = space, Regions(space.cutout)
        self._regions, self._reference = regions, _coloured(space.basis.reference)
        self._proportions = Proportions(regions.points)
        self._colouring = Colouring(regions, self._reference, _coloured(space.basis.textures[0]))
        self._ageing = Ageing(regions)
        self._growths = {
            "beard": Growth(regions, self._reference, regions.beard, -0.25),
            "moustache": Growth(regions, self._reference, regions.moustache, 0.6),
        }

    def levels(self, vector: Vector) -> dict[str, float]:
        """Of a face on which no control is set. A level may lie past the end of its control."""
        picture = self._picture(vector)
        levels = self._proportions.levels(vector.shape) | self._colouring.levels(picture) | {"age": OWN_AGE}
        if "gender" in self._space.traits:
            levels["gender"] = self._space.level("gender", vector) / GENDER_REACH
        return levels | {name: growth.level(picture) for name, growth in self._growths.items()}

    def apply(self, vector: Vector, levels: Mapping[str, float]) -> Vector:
        """Gender and age change the whole face, so the proportions and colours are set after them."""
        own = self._picture(vector)
        shape, picture = vector.shape, own
        if "gender" in levels:
            shape, picture = self._gendered(vector, own, levels["gender"])
        if "age" in levels:
            shape = shape + self._ageing.shape(levels["age"])
            picture = self._ageing.aged(picture, levels["age"])
        shape = self._proportions.fitted(shape, {**self._proportions.levels(vector.shape), **levels})
        picture = self._painted(picture, own, levels)
        picture = picture if self._space.channels == 3 else grey(picture)
        return Vector(shape, picture - self._space.basis.reference, vector.coordinates)

    def _gendered(self, vector: Vector, picture: Floats, level: float) -> tuple[Floats, Floats]:
        amount = level * GENDER_REACH - self._space.level("gender", vector)
        female, male = (self._space.prototype({"gender": side}) for side in (-1, 1))
        change = (male.shape - female.shape) * (amount / 2)
        # The jaw's width is held, and undoing the whole of its change would pinch the chin.
        change[..., :1] *= 1 - 0.7 * ramp(nodes()[..., 1:], *self._regions.points[[109, 111], 1])
        gain = np.log(self._picture(male).clip(5) / self._picture(female).clip(5)) * self._regions.skin
        # Adding alone would leave a seed's own make-up or stubble, so it also gives way to the typical face.
        typical = self._reference * np.exp(gain * (level * GENDER_REACH / 2))
        typical = self._colouring.with_skin(typical, self._colouring.skin_colour(picture))
        share = min(0.3 * abs(amount), 0.65) * self._regions.face
        return vector.shape + change, mix(picture * np.exp(gain * (amount / 2)), typical, share)

    def _painted(self, picture: Floats, own: Floats, levels: Mapping[str, float]) -> Floats:
        colouring = self._colouring
        growths = [(growth, levels[name]) for name, growth in self._growths.items() if name in levels]
        for growth, _ in growths:
            picture = growth.shaved(picture)
        if levels.keys() & {"skin_tone", "gender", "age"}:
            skin = skin_at(levels["skin_tone"]) if "skin_tone" in levels else colouring.skin_colour(own)
            picture = colouring.with_skin(picture, skin)
        hair = colouring.hair_colour(own)
        if "hair_colour" in levels:
            hair = hair_at(levels["hair_colour"])
            picture = colouring.with_hair(picture, hair)
        for growth, level in growths:
            picture = growth.grown(picture, level, hair)
        return picture

    def _picture(self, vector: Vector) -> Floats:
        return self._reference + vector.texture


def controls(space: FaceSpace) -> list[Property]:
    """In the order in which a witness thinks of them. Gender, smile and pose need a space that has them."""
    learnt = {trait.name: trait for trait in space.properties}
    drawn = {
        "age": AGES,
        "skin_tone": SKIN_TONES,
        "hair_colour": HAIR_COLOURS,
        "beard": GROWTH,
        "moustache": GROWTH,
    }
    return [
        *([learnt["gender"]] if "gender" in learnt else []),
        *(Property(name, levels) for name, levels in drawn.items()),
        *(learnt[name] for name in (*REACH, *FINISHES) if name in learnt),
    ]


def _coloured(picture: Floats) -> Floats:
    return picture if picture.shape[2] == 3 else picture.repeat(3, axis=2)
