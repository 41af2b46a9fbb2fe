"""A trained face space, read from its state. It holds averages and components, and nothing of one person."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from biover import Floats, InputError, Property, State, read_model
from biover_plugins.prototypes.basis import Basis
from biover_plugins.prototypes.canvas import inner_face
from biover_plugins.prototypes.components import pack, unpack
from biover_plugins.prototypes.cutout import Cutout, average
from biover_plugins.prototypes.operators import Vector, zero_shape
from biover_plugins.prototypes.palette import SCORES, Palette
from biover_plugins.prototypes.vectorising import Vectoriser

SHIPPED = Path(__file__).with_name("face_space.biover")
VERSION = 1

#: What differs between photos of one person. The paper adds these last, by parallel deformation.
FINISHES = ("smile", "pose")

Arrays = dict[str, NDArray[Any]]
Model = Annotated[Path | None, Field(description="A trained face space, in place of the shipped one.")]


class FaceSpace:
    def __init__(self, state: State) -> None:
        self.state = state
        self.about: dict[str, Any] = json.loads(state["about"].tobytes())
        self.properties = [Property(name, levels) for name, levels in self.about["properties"].items()]
        self.channels = state["heads/reference"].shape[2]
        self.traits = [trait.name for trait in self.properties if trait.name not in FINISHES]
        self._stored = functools.cache(self._read)

    @functools.cached_property
    def basis(self) -> Basis:
        """Of cut-out heads, from which new faces are made."""
        return self._basis("heads")

    @functools.cached_property
    def photos(self) -> Basis:
        """Of whole photos in grey, with loose hair and backdrops, to match a new photo against."""
        return self._basis("photos")

    @functools.cached_property
    def mean(self) -> Vector:
        return Vector(
            zero_shape(),
            np.zeros(self.state["heads/reference"].shape, np.float32),
            np.zeros(len(self.state["quantiles"])),
        )

    @functools.cached_property
    def cutout(self) -> Cutout:
        return Cutout(self.state["points"], self.state["outline"])

    @functools.cached_property
    def vectoriser(self) -> Vectoriser:
        return Vectoriser(self.photos, self.about["search"], self.channels)

    def has(self, amounts: dict[str, float]) -> bool:
        return f"{key(amounts)}/shape" in self.state

    def direction(self, name: str, amount: float) -> tuple[Vector, float]:
        """The elementary prototype on the amount's side, and how much of it to add."""
        return self.prototype({name: -1 if amount < 0 else 1}), abs(amount)

    def prototype(self, amounts: dict[str, float]) -> Vector:
        return self._stored(key(amounts))

    def effects(self, names: list[str]) -> Floats:
        """How far each property's level (rows) moves for a step along each property (columns)."""
        ends = [[self.state[f"{key({name: side})}/coordinates"] for name in names] for side in (-1, 1)]
        readouts = np.array([self.state[f"readouts/{name}"][:-1] for name in names])
        return readouts @ np.subtract(ends[1], ends[0]).T / 2

    def level(self, name: str, vector: Vector) -> float:
        """Where a face lies on a property: -1 at its low prototype, and 1 at its high one."""
        readout = self.state[f"readouts/{name}"]
        return float(readout[:-1] @ vector.coordinates + readout[-1])

    def draw(self, rng: np.random.Generator) -> Vector:
        """A face with the training faces' correlations and spreads. Skin tone's is far from normal."""
        quantiles = self.state["quantiles"]
        scores = self.state["correlation"] @ rng.standard_normal(len(quantiles))
        coordinates = np.array([np.interp(z, SCORES, row) for z, row in zip(scores, quantiles, strict=True)])
        # The first texture component is skin tone. The others would be too strong on darker skin.
        tone = len(self.basis.shapes)
        mean, spread = self._brightness
        coordinates[tone + 1 :] *= np.clip(1 + coordinates[tone] * spread / mean, 0.4, 1)
        vector = self.basis.vector(coordinates)
        return Vector(vector.shape, self._palette.recolour(vector.texture, rng), vector.coordinates)

    @functools.cached_property
    def _palette(self) -> Palette:
        return Palette(self.basis.reference, self.cutout, self.state["colours"])

    @functools.cached_property
    def _brightness(self) -> list[float]:
        """Of the mean face, and of one standard deviation in skin tone."""
        return [
            float(average(texture, inner_face()).mean())
            for texture in (self.basis.reference, self.basis.textures[0])
        ]

    def _basis(self, name: str) -> Basis:
        reference = self.state[f"{name}/reference"].astype(np.float32)
        textures = np.empty((self.about[name], *reference.shape), np.float32)
        for index, texture in enumerate(textures):
            texture[:] = unpack(f"{name}/{index}", self.state, reference.shape[2])
        return Basis(reference, self.state["shapes"].astype(np.float32), textures, self.state["anchors"])

    def _read(self, name: str) -> Vector:
        texture = unpack(f"{name}/texture", self.state, self.channels)
        return Vector(
            self.state[f"{name}/shape"].astype(np.float32), texture, self.state[f"{name}/coordinates"]
        )


def key(amounts: dict[str, float]) -> str:
    return "prototypes/" + ",".join(f"{name}{amount:+g}" for name, amount in sorted(amounts.items()))


@dataclass
class Draft:
    """The state of a face space, while training writes it."""

    arrays: Arrays
    about: dict[str, Any]

    @classmethod
    def of(cls, basis: Basis, photos: Basis, cutout: Cutout, search: str) -> Self:
        arrays: Arrays = {
            "shapes": basis.shapes.astype(np.float16),
            "anchors": basis.anchors,
            "points": cutout.points,
            "outline": cutout.outline,
        }
        for name, space in (("heads", basis), ("photos", photos)):
            arrays[f"{name}/reference"] = np.clip(space.reference.round(), 0, 255).astype(np.uint8)
            for index, texture in enumerate(space.textures):
                arrays |= pack(f"{name}/{index}", texture)
        counts = {"heads": len(basis.textures), "photos": len(photos.textures)}
        return cls(arrays, {"face_space": VERSION, "properties": {}, "search": search, **counts})

    def add_prototype(self, amounts: dict[str, float], vector: Vector) -> None:
        name = key(amounts)
        self.arrays[f"{name}/shape"] = vector.shape.astype(np.float16)
        self.arrays[f"{name}/coordinates"] = vector.coordinates
        self.arrays |= pack(f"{name}/texture", vector.texture)

    def state(self) -> Arrays:
        return self.arrays | {"about": np.frombuffer(json.dumps(self.about).encode(), np.uint8)}


@functools.cache
def _shipped() -> FaceSpace:
    return FaceSpace(read_model(SHIPPED))


def open_space(model: Path | None) -> FaceSpace:
    if model is None:
        return _shipped()
    state = read_model(model)
    if "about" not in state or json.loads(state["about"].tobytes()).get("face_space") != VERSION:
        raise InputError(f"{model} is not a face space of this version; train one with `use: face_space`")
    return FaceSpace(state)
