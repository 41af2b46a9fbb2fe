"""One pass of a detector's network over a whole picture."""

import itertools
from dataclasses import replace

import cv2
import numpy as np

from biover import Detection, Image
from biover.inference import Network, Recipe
from biover.toolkit import Pyramid
from biover_plugins.detection.grids import read_faces
from biover_plugins.detection.heads import YuNetRecipe

FIRST_SIDE = 112  # px; the longer side of the picture in a search's first pass
MIN_SCORE = 0.2  # the least confidence that a pass reports
TILE, TILE_OVERLAP = 2048, 128  # px; they bound the memory of one pass

_SMALL = (128, 128)  # a first pass is padded to this, since a face that fills it needs a margin
_FRAMES = ((384, 640), (544, 960), (1088, 1920))  # 720p, 1080p and 4K, halved and padded
_ACTIVATIONS = (0, 5)  # the span of nearly all of YuNet's inner values


class Scanner:
    """A network of fixed shape is quicker, so the usual shapes have copies. Each is built on first use."""

    def __init__(self, source: str | bytes, recipe: Recipe) -> None:
        recipes = [
            replace(recipe, shape=_SMALL, int8_range=None),
            *(replace(recipe, shape=shape) for shape in _FRAMES),
        ]
        self._fixed = {fixed.shape: Network(source, fixed) for fixed in recipes}
        self._any = Network(source, recipe)

    def scan(self, pyramid: Pyramid, scale: float) -> list[Detection]:
        """The faces that show at that scale, with rough landmarks."""
        picture = pyramid.resized(scale)
        height, width = picture.shape[:2]
        corners = (range(0, max(side - TILE_OVERLAP, 1), TILE - TILE_OVERLAP) for side in (width, height))
        return [
            face.moved(1 / scale)
            for x, y in itertools.product(*corners)
            for face in self._faces(picture[y : y + TILE, x : x + TILE], x, y)
        ]

    def _faces(self, tile: Image, x: int, y: int) -> list[Detection]:
        height, width = tile.shape[:2]
        # The network wants sides that are multiples of 32.
        shape = _SMALL if max(height, width) <= FIRST_SIDE else (height + -height % 32, width + -width % 32)
        down, across = shape[0] - height, shape[1] - width
        top, left = down // 2, across // 2
        padded = cv2.copyMakeBorder(tile, top, down - top, left, across - left, cv2.BORDER_CONSTANT)
        (cells,) = self._fixed.get(shape, self._any)(np.asarray(padded, np.uint8))
        return [face.moved(1, x - left, y - top) for face in read_faces(cells, shape, MIN_SCORE)]


def yunet_scanner() -> Scanner:
    return Scanner("yunet", YuNetRecipe(int8_range=_ACTIVATIONS))
