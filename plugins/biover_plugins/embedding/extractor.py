"""Features from an ONNX embedding network."""

from collections.abc import Sequence

import numpy as np

from biover import Face, Floats
from biover.inference import Embedder


class OnnxExtractor(Embedder):
    """Runs a registered `model`, or any ONNX `file` that takes (pixel - mean) * scale as NCHW."""

    def extract(self, faces: Sequence[Face]) -> Floats:
        return np.stack([self.run(face.image)[0].ravel() for face in faces])

    def layout(self, length: int) -> dict[str, slice]:
        return {"embedding": slice(0, length)}
