"""Face detection with YuNet."""

import cv2
import numpy as np

from biover import Box, Detection, Image, model_path
from biover_plugins.neural.engine import Network


class YuNet:
    """Finds faces from 20 px high up to one that fills the picture."""

    def __init__(self, threshold: float = 0.5) -> None:
        self.threshold = threshold
        self.network = Network(lambda: model_path("yunet"), (-1, -1, -1), True, 0.0, 1.0)

    def detect(self, image: Image) -> list[Detection]:
        longest = max(image.shape[:2])
        scale = 128 / longest
        while True:
            found = self._pass(image, scale)
            if found or scale >= 1:
                return found
            scale = min(scale * 3, 1)

    def _pass(self, image: Image, scale: float) -> list[Detection]:
        small = cv2.resize(
            image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        )
        h, w = small.shape[:2]
        small = cv2.copyMakeBorder(small, 16, 16 + -h % 32, 16, 16 + -w % 32, cv2.BORDER_CONSTANT)
        out = self.network(small[None])
        found = []
        for level, stride in enumerate((8, 16, 32)):
            score = np.sqrt(out[level] * out[3 + level]).ravel()
            for cell in np.flatnonzero(score > self.threshold):
                origin = np.array(divmod(cell, small.shape[1] // stride)[::-1])
                box = out[6 + level][0, cell]
                size = np.exp(box[2:]) * stride
                corner = (origin + box[:2]) * stride - size / 2
                points = (out[9 + level][0, cell].reshape(5, 2) + origin) * stride
                found.append(Detection(Box(*corner.tolist(), *size.tolist()), points, float(score[cell])))
        kept: list[Detection] = []
        for one in sorted(found, key=lambda d: -d.confidence):
            if all(one.box.overlap(other.box) < 0.3 for other in kept):
                kept.append(one)
        return [one.moved(1, -16, -16).moved(1 / scale) for one in kept]
