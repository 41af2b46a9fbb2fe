"""Overlapping blocks and their low-dimensional forms: steps 1, 2, 4 and 5 of the paper's section 2.

Images are float32 stacks (images, side, side), and coefficients are (images, coefficients, blocks).
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from biover import Floats


@dataclass(frozen=True)
class Grid:
    side: int
    block: int
    step: int

    @functools.cached_property
    def starts(self) -> NDArray[np.intp]:
        """Where blocks start along either axis. The last is flush with the edge."""
        last = self.side - self.block
        return np.append(np.arange(0, last, self.step), last)

    @functools.cached_property
    def spans(self) -> NDArray[np.intp]:
        return self.starts[:, None] + np.arange(self.block)

    @functools.cached_property
    def cover(self) -> Floats:
        """How many blocks hold each row or column. The paper's matrix C is its outer product."""
        return np.bincount(self.spans.ravel()).astype(np.float32)

    def cut(self, images: Floats) -> Floats:
        """The pixels of each block, as (blocks, images, pixels)."""
        windows = sliding_window_view(images, (self.block, self.block), axis=(1, 2)).transpose(1, 2, 0, 3, 4)
        return windows[np.ix_(self.starts, self.starts)].reshape(-1, len(images), self.block**2)

    def merge(self, blocks: Floats) -> Floats:
        """The inverse of `cut`, which averages where blocks overlap."""
        pixels = (self.spans[:, None, :, None] * self.side + self.spans[:, None, :]).ravel()
        sums = [np.bincount(pixels, image.ravel()) for image in blocks.swapaxes(0, 1)]
        return np.array(sums, np.float32).reshape(-1, self.side, self.side) / np.outer(self.cover, self.cover)


class Basis(Protocol):
    def analyse(self, images: Floats) -> Floats: ...

    def synthesise(self, coefficients: Floats) -> Floats: ...

    def rows(self, images: Floats) -> Iterator[Floats]:
        """`analyse` for training: a row of blocks at a time, as (blocks, coefficients, images)."""


class Dct:
    """The top-left `kept` x `kept` coefficients of each block.

    Cutting, the DCT and averaging are all separable, so one matrix on each side does every block at once.
    """

    def __init__(self, grid: Grid, kept: int) -> None:
        frequency, place = np.ogrid[:kept, : grid.block]
        cosines = np.cos(np.pi * frequency * (place + 0.5) / grid.block)
        cosines /= np.linalg.norm(cosines, axis=1, keepdims=True)
        placed = np.einsum("fi,bis->fbs", cosines, np.eye(grid.side)[grid.spans])
        self.forward = placed.reshape(-1, grid.side).astype(np.float32)
        self.backward = self.forward / grid.cover
        self.grid, self.cosines = grid, cosines.astype(np.float32)
        self.kept, self.count = kept, len(grid.starts)

    def analyse(self, images: Floats) -> Floats:
        rows = (self.forward @ images).reshape(len(images), self.kept, 1, self.count, -1)
        return (rows @ self._columns).reshape(len(images), self.kept**2, -1)

    def synthesise(self, coefficients: Floats) -> Floats:
        split = coefficients.reshape(-1, self.kept, self.kept, self.count, self.count)
        rows = split.swapaxes(2, 3).reshape(len(split), len(self.forward), -1)
        return self.backward.T @ rows @ self.backward

    def rows(self, images: Floats) -> Iterator[Floats]:
        spans = [slice(start, start + self.grid.block) for start in self.grid.starts]
        pixels = np.ascontiguousarray(images.transpose(1, 2, 0))
        across = np.empty((self.count, self.grid.side, self.kept * len(images)), np.float32)
        for column, span in zip(across, spans, strict=True):
            np.matmul(self.cosines, pixels[:, span], out=column.reshape(self.grid.side, self.kept, -1))
        for span in spans:
            yield (self.cosines @ across[:, span]).reshape(self.count, self.kept**2, -1)

    @functools.cached_property
    def _columns(self) -> Floats:
        return np.ascontiguousarray(self.forward.reshape(self.kept, self.count, -1).swapaxes(1, 2))


@dataclass(frozen=True, eq=False)
class LocalPca:
    """The paper's outlook: each position has the principal components of its own blocks."""

    grid: Grid
    components: Floats  # (blocks, pixels, coefficients)

    @classmethod
    def fit(cls, grid: Grid, centred: Floats, coefficients: int) -> Self:
        blocks = grid.cut(centred)
        vectors = np.linalg.eigh(blocks.swapaxes(1, 2) @ blocks).eigenvectors[..., ::-1]
        # Rounded as they will be saved.
        return cls(grid, vectors[..., :coefficients].astype(np.float16).astype(np.float32))

    def analyse(self, images: Floats) -> Floats:
        return (self.grid.cut(images) @ self.components).transpose(1, 2, 0)

    def synthesise(self, coefficients: Floats) -> Floats:
        return self.grid.merge(coefficients.transpose(2, 0, 1) @ self.components.swapaxes(1, 2))

    def rows(self, images: Floats) -> Iterator[Floats]:
        yield from np.split(self.analyse(images).T, len(self.grid.starts))
