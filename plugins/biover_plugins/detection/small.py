"""Face detection with two small networks of our own, which ship with the system."""

import functools
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from biover import Box, Detection, read_model
from biover.inference import Network, Recipe
from biover.toolkit import ArrayState, Pyramid
from biover_plugins.detection.scanning import Scanner
from biover_plugins.detection.search import CoarseToFine, Threshold
from biover_plugins.detection.windows import Window

MAX_LOOKS = 3
SETTLED = 0.08  # in face heights; a box that a close-up moves by less needs no other
HOPELESS = 0.1  # the confidence below which another close-up is not worth its time


@dataclass(frozen=True, eq=False)
class _Networks:
    scanner: Scanner
    look: Network


class SmallDetector(ArrayState, CoarseToFine):
    """Finds faces from frontal to profile, with five landmarks. It needs no download."""

    track_threshold = 0.9

    def __init__(
        self,
        threshold: Threshold = 0.7,
        network: Annotated[
            Path | None, Field(description="A trained `detector_network`, in place of the shipped one.")
        ] = None,
    ) -> None:
        self.threshold = threshold
        if network:
            self.restore(read_model(network, "detector_network"))

    @functools.cached_property
    def model(self) -> _Networks:
        scan, look = (self.arrays[name].tobytes() for name in ("scan", "look"))
        side = int(self.arrays["close_up"][0])
        return _Networks(Scanner(scan, Recipe()), Network(look, Recipe((side, side))))

    @property
    def scanner(self) -> Scanner:
        return self.model.scanner

    def refined(self, pyramid: Pyramid, rough: Detection) -> Detection:
        face = rough
        for _ in range(MAX_LOOKS):
            before, face = face.box, self._close_up(pyramid, face.box)
            moved = math.dist(before.centre, face.box.centre) + abs(before.height - face.box.height) / 2
            if face.confidence < HOPELESS:
                return replace(rough, confidence=face.confidence)
            if moved < SETTLED * before.height:
                break
        return face

    def _close_up(self, pyramid: Pyramid, box: Box) -> Detection:
        side, height, unit = self.arrays["close_up"].tolist()
        window = Window.about(box, side, height, mirrored=False)
        (row,) = self.model.look(window.cut(pyramid))
        logit, x, y, *log_size = row[:5].tolist()
        width, height = (unit * math.exp(min(max(value, 0), 3)) for value in log_size)
        inside = Box(unit * x - width / 2, unit * y - height / 2, width, height)
        landmarks = unit * row[5:].reshape(5, 2).astype(float)
        return window.outside(Detection(inside, landmarks, (1 + math.tanh(logit / 2)) / 2))
