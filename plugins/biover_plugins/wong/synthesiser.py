"""Gallery augmentation by regression: the paper's section 2, and the options that go past it."""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import Field

from biover import ConfigError, Example, Face, Floats, Image, InputError, State, Training
from biover.toolkit import ArrayState, mirrored_face, nest, unnest
from biover_plugins.wong.motion import head_motion
from biover_plugins.wong.packing import pack, unpack
from biover_plugins.wong.pairs import pairs
from biover_plugins.wong.regression import Regression, Settings

Yaw = Annotated[int, Field(ge=-90, le=90)]


class PoseRegression(ArrayState):
    """Turns the portrait to each of `yaws`, by a linear regression for each block (Wong et al., 2009)."""

    def __init__(
        self,
        yaws: Annotated[
            tuple[Yaw, ...], Field(min_length=1, description="The views to make, in degrees.")
        ] = (-40, 40),
        source: Annotated[Yaw, Field(description="The yaw of the faces that it is given.")] = 0,
        block: Annotated[int, Field(ge=2, le=32, description="The side of a block, in pixels.")] = 8,
        overlap: Annotated[
            float, Field(ge=0, lt=1, description="The share of a block that its neighbour covers.")
        ] = 0.875,
        coefficients: Annotated[
            int, Field(ge=1, le=256, description="How many describe a block; for the DCT, a square number.")
        ] = 16,
        basis: Annotated[
            Literal["dct", "pca"],
            Field(description="`pca` learns a basis for each position in place of the DCT."),
        ] = "dct",
        ridge: Annotated[
            float, Field(ge=0, description="Regularisation, as a share of the mean variance.")
        ] = 0.0,
        mirror: Annotated[
            bool, Field(description="Learn from mirrored pairs too: one regression for both sides.")
        ] = False,
        follow: Annotated[
            bool, Field(description="Take each source block from where it lay before the turn.")
        ] = False,
        detail: Annotated[
            float, Field(ge=0, le=1, description="The share of the source that passes through unchanged.")
        ] = 0.0,
        colour: Annotated[bool, Field(description="Make colour views, not grey ones.")] = False,
        tolerance: Annotated[
            float, Field(gt=0, description="The error in grey levels that rounding the weights may add.")
        ] = 0.5,
    ) -> None:
        if coefficients > block**2 or (basis == "dct" and math.isqrt(coefficients) ** 2 != coefficients):
            raise ConfigError(
                f"pose_regression: coefficients must be at most {block**2} for this block, "
                f"and a square number for the DCT; got {coefficients}"
            )
        if source in yaws or len(set(yaws)) < len(yaws):
            raise ConfigError(
                f"pose_regression: give each yaw once, and leave out the source's own, {source}"
            )
        if source and (mirror or follow):
            raise ConfigError("pose_regression: mirror and follow need a frontal source; set source to 0")
        self.yaws, self.source, self.mirror, self.colour = yaws, source, mirror, colour
        self.settings = Settings(block, overlap, coefficients, basis, ridge, detail)
        self.follow, self.tolerance = follow, tolerance
        self.learnt_yaws = sorted({abs(yaw) if mirror else yaw for yaw in yaws})

    def fit(self, training: Training) -> None:
        states = [nest(yaw, self._fit_view(training.examples, yaw)) for yaw in self.learnt_yaws]
        self.restore({name: array for state in states for name, array in state.items()})

    def augment(self, faces: Sequence[Face]) -> list[Face]:
        portrait = faces[0]
        return [
            mirrored_face(self._turn(mirrored_face(portrait), -yaw, yaw))
            if self.mirror and yaw < 0
            else self._turn(portrait, yaw, yaw)
            for yaw in self.yaws
        ]

    @functools.cached_property
    def model(self) -> dict[int, Regression]:
        return {yaw: unpack(unnest(yaw, self.arrays), self.settings) for yaw in self.learnt_yaws}

    def _turn(self, face: Face, yaw: int, name: int) -> Face:
        planes = self.model[yaw](self._planes(face.image))
        pixels = np.clip(planes + 0.5, 0, 255).astype(np.uint8)
        image = np.asarray(cv2.merge(list(pixels) if self.colour else [pixels[0]] * 3))
        landmarks = face.landmarks + self.arrays[f"{yaw}/landmarks"]
        return Face(image, landmarks, replace(face.condition, yaw=float(yaw)), f"yaw{name:+d}")

    def _planes(self, image: Image) -> Floats:
        planes = image.transpose(2, 0, 1) if self.colour else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)[None]
        return np.ascontiguousarray(planes, np.float32)

    def _fit_view(self, examples: Sequence[Example], yaw: int) -> State:
        found = pairs(examples, self.source, yaw)
        if self.mirror:
            found += [(mirrored_face(a), mirrored_face(b)) for a, b in pairs(examples, 0, -yaw)]
        # Equation 3 needs N > D + 1, unless the ridge makes up for it.
        needed = 2 if self.settings.ridge else self.settings.coefficients + 2
        if len(found) < needed:
            raise InputError(
                f"pose_regression needs {needed} pairs of one person at yaw {self.source} and yaw {yaw}, and "
                f"the list has {len(found)}; add photos with a yaw column, or change yaws"
            )
        sources, targets = (np.stack([self._planes(pair[side].image) for pair in found]) for side in (0, 1))
        if not self.settings.block <= sources.shape[-1] == sources.shape[-2]:
            raise ConfigError(
                "pose_regression needs square faces no smaller than a block; change the aligner"
            )
        before, after = np.mean([[face.landmarks for face in pair] for pair in found], axis=0)
        motion = head_motion(before, after, yaw, sources.shape[-1]) if self.follow else None
        regression = Regression.fit(sources, targets, self.settings, motion)
        return {**pack(regression, self.settings, sources, self.tolerance), "landmarks": after - before}
