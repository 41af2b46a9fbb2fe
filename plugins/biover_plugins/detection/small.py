"""Face detection with two small networks of our own, which ship with the system."""

import functools
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from biover import Detection, Image, read_model
from biover.inference import Recipe
from biover.toolkit import ArrayState, Pyramid
from biover_plugins.detection.looking import Look
from biover_plugins.detection.scanning import Scanner
from biover_plugins.detection.search import CoarseToFine, Threshold

MAX_LOOKS = 3
SETTLED = 0.08  # in face heights; a box that a close-up moves by less needs no other
HOPELESS = 0.1  # the confidence below which another close-up is not worth its time


@dataclass(frozen=True, eq=False)
class _Networks:
    scanner: Scanner
    look: Look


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
        return _Networks(Scanner(self.arrays["scan"].tobytes(), Recipe()), Look(self.arrays))

    @property
    def scanner(self) -> Scanner:
        return self.model.scanner

    def sweep(self, image: Image) -> list[Detection]:
        """The scan alone can't tell clutter or a lying face from an upright one, and a close-up is cheap."""
        pyramid = Pyramid(image)
        return self.worth_following(self.refined(pyramid, rough) for rough in super().sweep(image))

    def refined(self, pyramid: Pyramid, rough: Detection) -> Detection:
        face = rough
        for _ in range(MAX_LOOKS):
            before, face = face.box, self.model.look.at(pyramid, face.box)
            moved = math.dist(before.centre, face.box.centre) + abs(before.height - face.box.height) / 2
            if face.confidence < HOPELESS:
                return replace(rough, confidence=face.confidence)
            if moved < SETTLED * before.height:
                break
        return face
