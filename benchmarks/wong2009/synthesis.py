"""Figures 2 to 5: how close a synthesised view comes to the real one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from benchmarks.data import FOLDS
from biover import Example, Floats, Image
from biover_plugins.wong.pairs import pairs
from biover_plugins.wong.regression import Regression, Settings


def plane(image: Image) -> Floats:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)[None].astype(np.float32)


@dataclass(frozen=True, eq=False)
class Views:
    """For each fold, its people's faces at two yaws, as (2, pairs, 1, side, side)."""

    folds: Sequence[Floats]

    @classmethod
    def of(cls, examples: Sequence[Example], source: int, target: int) -> Self:
        folds = ([one for one in examples if one.sample.number("fold") == fold] for fold in range(FOLDS))
        found = (
            [[plane(face.image) for face in pair] for pair in pairs(fold, source, target)] for fold in folds
        )
        return cls([np.swapaxes(fold, 0, 1) for fold in found])

    def regression(self, settings: Settings, without: int = 0) -> Regression:
        sources, targets = np.concatenate([*self.folds[:without], *self.folds[without + 1 :]], axis=1)
        return Regression.fit(sources, targets, settings)

    def reduction(self, settings: Settings) -> float:
        """The percentage by which synthesis lowers the MSE against the real view, for unseen people."""
        before = after = 0.0
        for fold, (sources, targets) in enumerate(self.folds):
            made = np.stack(list(map(self.regression(settings, fold), sources))).clip(0, 255)
            before += np.square(sources - targets).sum()
            after += np.square(made - targets).sum()
        return float(100 * (1 - after / before))
