"""Smiling and turned views of a reference, by parallel deformation (section 4.2)."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from biover import ConfigError, Face, Floats, State
from biover.toolkit import complete, similarity, transform
from biover_plugins.prototypes.canvas import GRID, HEIGHT, WIDTH, inner_face, inverse_transform, resize
from biover_plugins.prototypes.deformation import deform
from biover_plugins.prototypes.operators import interpolator, mirror, moved
from biover_plugins.prototypes.space import Model, open_space

Yaw = Annotated[float, Field(ge=-45, le=45)]

_TEXTURE = (WIDTH // 2, HEIGHT // 2)
_USUAL_SMILE = 0.6  # the prototype is of the broadest
_INNER = np.clip(4 * inner_face(GRID), 0, 1)


class ParallelDeformation:
    """Adds the mean smile and turns the head to each of `yaws`, keeping the person's own texture.

    It needs no training: its state is a copy of two prototypes of the face space.
    """

    def __init__(
        self,
        yaws: Annotated[tuple[Yaw, ...], Field(description="The views to make, in degrees.")] = (-30.0, 30.0),
        smile: Annotated[bool, Field(description="Make a smiling view too.")] = True,
        aligned_by: Annotated[
            Literal["five_point", "eyes"], Field(description="The system's aligner.")
        ] = "five_point",
        model: Model = None,
    ) -> None:
        self.yaws, self.smile, self.model = yaws, smile, model
        self.held = slice(2 if aligned_by == "eyes" else 5)
        self._restored: State = {}

    def state(self) -> State:
        return self._restored or self._copied

    def restore(self, state: State) -> None:
        self._restored = state

    @functools.cached_property
    def _copied(self) -> State:
        space = open_space(self.model)
        state = {"anchors": space.state["anchors"], "yaw": np.array([space.about.get("yaw", 0.0)])}
        for name, wanted in (("smile", self.smile), ("pose", self.yaws)):
            if wanted and not space.has({name: 1}):
                raise ConfigError(f"{self.model} has no {name}; train it on such photos too")
            if wanted:
                change = space.prototype({name: 1})
                state[f"{name}/shape"] = change.shape.astype(np.float16)
                texture = resize(change.texture, _TEXTURE).round()
                state[f"{name}/texture"] = np.clip(texture, -127, 127).astype(np.int8)
        return state

    def augment(self, faces: Sequence[Face]) -> list[Face]:
        face, state = faces[0], self.state()
        landmarks, anchors = complete(face.landmarks), state["anchors"]
        matrix = similarity(landmarks, anchors)
        offsets = (transform(matrix, landmarks) - anchors).astype(np.float32)
        own = resize(interpolator(anchors, (28, 36)) @ offsets, GRID) * _INNER
        own = (own + mirror(own)) / 2  # the lopsided part is mostly the detector's error

        def view(name: str, yaw: float, shape: Floats, texture: Floats) -> Face:
            points = moved(anchors, own + shape)
            # The portrait's own landmarks show where its aligner wants them.
            placing = similarity(points[self.held], landmarks[self.held])
            image = deform(face.image, matrix, own, shape, texture, inverse_transform(placing))
            condition = dataclasses.replace(face.condition, yaw=face.condition.yaw + yaw)
            return Face(image, transform(placing, points), condition, name)

        views = [view("smile", 0, *self._change("smile", _USUAL_SMILE))] if self.smile else []
        return views + [
            view(f"yaw{yaw:+g}", yaw, *self._change("pose", yaw / state["yaw"][0])) for yaw in self.yaws
        ]

    def _change(self, name: str, amount: float) -> tuple[Floats, Floats]:
        state, share = self.state(), np.float32(abs(amount))
        shape, texture = (state[f"{name}/{part}"].astype(np.float32) * share for part in ("shape", "texture"))
        return (shape, texture) if amount >= 0 else (mirror(shape), texture[:, ::-1])
