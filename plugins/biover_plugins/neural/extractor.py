"""Features from an ONNX embedding network."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from biover import ConfigError, Face, Floats, model_path
from biover_plugins.neural.engine import Network


class OnnxExtractor:
    """Runs a registered `model`, or any ONNX `file` that takes (pixel - mean) * scale as NCHW."""

    def __init__(
        self,
        model: str = "sface",
        file: Path | None = None,
        size: int = 112,
        channels: Literal["rgb", "bgr"] = "rgb",
        mean: float = 0.0,
        scale: float = 1.0,
    ) -> None:
        self.size = size
        self.network = Network(
            lambda: file or model_path(model), (1, size, size), channels == "bgr", mean, scale
        )

    def extract(self, faces: Sequence[Face]) -> Floats:
        return np.stack([self._embed(face) for face in faces])

    def _embed(self, face: Face) -> Floats:
        if face.image.shape[:2] != (self.size, self.size):
            raise ConfigError(f"the onnx extractor takes {self.size} px faces; give the aligner that size")
        return self.network(face.image[None])[0].ravel()
