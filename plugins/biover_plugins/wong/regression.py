"""The linear map from one view to another, block by block: equations 1 to 4."""

import math
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from biover import Floats
from biover_plugins.wong.blocks import Basis, Dct, Grid, LocalPca
from biover_plugins.wong.motion import move


@dataclass(frozen=True)
class Settings:
    """The defaults are the paper's. `PoseRegression` describes each."""

    block: int = 8
    overlap: float = 0.875
    coefficients: int = 16
    basis: Literal["dct", "pca"] = "dct"
    ridge: float = 0.0
    detail: float = 0.0

    def grid(self, side: int) -> Grid:
        return Grid(side, self.block, max(round(self.block * (1 - self.overlap)), 1))

    def dct(self, side: int) -> Dct:
        return Dct(self.grid(side), math.isqrt(self.coefficients))


def least_squares(a: Floats, b: Floats, ridge: float) -> Floats:
    """Equation 4, from centred (blocks, coefficients, faces) to (blocks, inputs, outputs)."""
    gram = a @ a.swapaxes(1, 2)
    diagonal = np.einsum("bii->bi", gram)
    # The floor keeps a block solvable where every picture is flat.
    diagonal += ridge * diagonal.mean(axis=1, keepdims=True) + 1e-2
    return np.linalg.solve(gram, a @ b.swapaxes(1, 2))


@dataclass(frozen=True, eq=False)
class Regression:
    """Faces are float32 (channels, side, side), and the channels share one set of weights."""

    source: Basis
    target: Basis
    weights: Floats  # W without its first row, as (inputs, outputs, blocks)
    centre: Floats  # the mean source
    mean: Floats  # what it maps to: the first rows of all the Ws, merged into one image
    motion: Floats | None
    detail: float

    @classmethod
    def fit(cls, sources: Floats, targets: Floats, settings: Settings, motion: Floats | None = None) -> Self:
        """Learn from paired stacks of faces. Centring them takes the place of A's column of ones."""
        side = sources.shape[-1]
        if motion is not None:
            sources = np.stack([move(face, motion) for face in sources])
        if settings.detail:
            targets = targets - _passed(sources, settings.detail, motion)
        centre, mean = sources.mean(axis=0), targets.mean(axis=0)
        a, b = (sources - centre).reshape(-1, side, side), (targets - mean).reshape(-1, side, side)
        source: Basis
        target: Basis
        if settings.basis == "dct":
            source = target = settings.dct(side)
            mean = mean if settings.detail else target.synthesise(target.analyse(mean))
        else:
            source, target = (LocalPca.fit(settings.grid(side), x, settings.coefficients) for x in (a, b))
        # A row's coefficients stay in the processor's cache.
        rows = zip(source.rows(a), target.rows(b), strict=True)
        weights = np.concatenate([least_squares(*row, settings.ridge) for row in rows])
        return cls(source, target, weights.transpose(1, 2, 0).copy(), centre, mean, motion, settings.detail)

    def __call__(self, face: Floats) -> Floats:
        if self.motion is not None:
            face = move(face, self.motion)
        coefficients = np.einsum("iob,cib->cob", self.weights, self.source.analyse(face - self.centre))
        return self.target.synthesise(coefficients) + self.mean + _passed(face, self.detail, self.motion)


def _passed(face: Floats, detail: float, motion: Floats | None) -> Floats:
    """What goes straight from the source to the view."""
    return face * (detail if motion is None else detail * motion[2])
