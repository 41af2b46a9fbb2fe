"""A trained face space, read from its state. It holds averages and components, and nothing of one person."""

import functools
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from biover import Floats, InputError, State, read_model
from biover.generation import Property
from biover_plugins.prototypes.basis import Basis
from biover_plugins.prototypes.components import pack, unpack
from biover_plugins.prototypes.operators import Vector, still
from biover_plugins.prototypes.vectorising import Vectoriser

SHIPPED = Path(__file__).with_name("face_space.biover")
VERSION = 1

#: The normal scores at which each coordinate's distribution is recorded. Draws go no further out.
SCORES = np.linspace(-2, 2, 9)

#: What differs between photos of one person. The paper adds these last, by parallel deformation.
FINISHES = ("smile", "pose")

Arrays = dict[str, NDArray[Any]]


class FaceSpace:
    def __init__(self, state: State) -> None:
        self.state = state
        self.about: dict[str, Any] = json.loads(state["about"].tobytes())
        self.properties = [Property(name, levels) for name, levels in self.about["properties"].items()]
        self.channels = state["reference"].shape[2]
        self.traits = [one.name for one in self.properties if one.name not in FINISHES]
        self._stored = functools.cache(self._read)

    @functools.cached_property
    def basis(self) -> Basis:
        reference = self.state["reference"].astype(np.float32)
        textures = np.empty((self.about["textures"], *reference.shape), np.float32)
        for index, texture in enumerate(textures):
            texture[:] = unpack(f"textures/{index}", self.state, self.channels)
        return Basis(reference, self.state["shapes"].astype(np.float32), textures, self.state["anchors"])

    @functools.cached_property
    def mean(self) -> Vector:
        return Vector(
            still(),
            np.zeros(self.state["reference"].shape, np.float32),
            np.zeros(len(self.state["quantiles"])),
        )

    @functools.cached_property
    def vectoriser(self) -> Vectoriser:
        return Vectoriser(self.basis, self.about["search"])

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
        return (
            np.array([self.state[f"readouts/{name}"][:-1] for name in names])
            @ np.subtract(ends[1], ends[0]).T
            / 2
        )

    def level(self, name: str, vector: Vector) -> float:
        """Where a face lies on a property: -1 at its low prototype, and 1 at its high one."""
        readout = self.state[f"readouts/{name}"]
        return float(readout[:-1] @ vector.coordinates + readout[-1])

    def draw(self, rng: np.random.Generator) -> Floats:
        """Coordinates with the training faces' correlations and spreads. Skin tone's is far from normal."""
        scores = self.state["correlation"] @ rng.standard_normal(len(self.state["quantiles"]))
        return np.array(
            [
                np.interp(score, SCORES, row)
                for score, row in zip(scores, self.state["quantiles"], strict=True)
            ]
        )

    def _read(self, name: str) -> Vector:
        texture = unpack(f"{name}/texture", self.state, self.channels)
        return Vector(
            self.state[f"{name}/shape"].astype(np.float32), texture, self.state[f"{name}/coordinates"]
        )


def key(amounts: dict[str, float]) -> str:
    return "prototypes/" + ",".join(f"{name}{amount:+g}" for name, amount in sorted(amounts.items()))


def pack_prototype(amounts: dict[str, float], vector: Vector) -> Arrays:
    name = key(amounts)
    arrays = {f"{name}/shape": vector.shape.astype(np.float16), f"{name}/coordinates": vector.coordinates}
    return arrays | pack(f"{name}/texture", vector.texture)


def pack_basis(basis: Basis) -> Arrays:
    arrays: Arrays = {
        "reference": np.clip(basis.reference.round(), 0, 255).astype(np.uint8),
        "shapes": basis.shapes.astype(np.float16),
        "anchors": basis.anchors,
    }
    for index, texture in enumerate(basis.textures):
        arrays |= pack(f"textures/{index}", texture)
    return arrays


def pack_about(about: dict[str, Any]) -> Arrays:
    return {"about": np.frombuffer(json.dumps({**about, "face_space": VERSION}).encode(), np.uint8)}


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
