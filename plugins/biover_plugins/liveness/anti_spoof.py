"""A user's own presentation attack detector."""

from pathlib import Path
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import Field

from biover import ConfigError, FaceCrop, Measures, Presentation, Refusal
from biover.inference import Network, Recipe
from biover.toolkit import warp


class AntiSpoof:
    """Runs an ONNX classifier on a square about each frame's face, and refuses a low mean probability."""

    def __init__(
        self,
        file: Annotated[Path, Field(description="It takes (pixel - mean) * scale as NCHW.")],
        size: Annotated[int, Field(ge=8, le=1024, description="The side of the picture that it takes.")] = 80,
        margin: Annotated[
            float, Field(ge=0, le=3, description="On each side of the face, in face heights.")
        ] = 0.85,
        live_class: Annotated[int, Field(ge=0, description="Which output means a live face.")] = 1,
        threshold: Annotated[float, Field(gt=0, lt=1, description="The least probability of it.")] = 0.5,
        output: Literal["logits", "probabilities"] = "logits",
        channels: Literal["rgb", "bgr"] = "rgb",
        mean: float = 0.0,
        scale: Annotated[float, Field(gt=0)] = 1.0,
    ) -> None:
        self.size, self.live_class, self.threshold, self.output = size, live_class, threshold, output
        self.context = 1 + 2 * margin
        self._network = Network(file, Recipe((size, size), channels == "bgr", mean, scale))

    def check(self, presentation: Presentation) -> Refusal | Measures | None:
        if presentation.role == "reference":
            return None
        live = float(np.mean([self._probability(crop) for crop in presentation.crops]))
        if live >= self.threshold:
            return {"liveness": live}
        return Refusal("spoof", "the face looks like a print, a screen or a mask; show your own face")

    def _probability(self, crop: FaceCrop) -> float:
        square = crop.detection.box.grown(self.context)
        zoom = self.size / square.width
        matrix = np.array([[zoom, 0, -zoom * square.x], [0, zoom, -zoom * square.y]])
        values = self._network(warp(crop.image, matrix, self.size, border=cv2.BORDER_REFLECT))[0].ravel()
        if self.live_class >= len(values):
            raise ConfigError(f"anti_spoof's model has {len(values)} outputs; live_class counts from 0")
        if self.output == "probabilities":
            if not 0 <= values.min() <= values.max() <= 1:
                raise ConfigError("anti_spoof's model gives values outside 0 to 1; write `output: logits`")
            return float(values[self.live_class])
        logits = values if len(values) > 1 else np.append(values, 0)  # a lone logit is a sigmoid's
        odds = np.exp(logits - logits.max())
        return float(odds[self.live_class] / odds.sum())
