"""The peer: OpenCV's documented recipe, on the default system's two models in float32."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import biover
from biover.inference import folded_model


class Peer:
    """`FaceDetectorYN`, `alignCrop`, `FaceRecognizerSF`. Embeddings have unit length: `a @ b` is a cosine.

    Plain, for speed, it searches each image at full size with a threshold of 0.6. Tuned, for accuracy, the
    threshold is 0.3 and an image under 224 px is enlarged to that. One thread at a time may call it.
    """

    def __init__(self, *, tuned: bool = False) -> None:
        self._least_side = 224 if tuned else 0
        with tempfile.TemporaryDirectory() as folder:
            yunet, sface = (Path(folder, f"{name}.onnx") for name in ("yunet", "sface"))
            for path in yunet, sface:
                path.write_bytes(folded_model(biover.model_path(path.stem)).SerializeToString())
            self._detector = cv2.FaceDetectorYN.create(str(yunet), "", (320, 320), 0.3 if tuned else 0.6)
            self._recogniser = cv2.FaceRecognizerSF.create(str(sface), "")

    def embed(self, still: str | Path) -> biover.Floats | None:
        """The embedding of the best-scoring face, or None if there is no face or no picture."""
        image = cv2.imread(str(still))
        return None if image is None else next(self._embeddings(image), None)

    def embed_image(self, image: biover.Image) -> biover.Floats | None:
        """The same, for an RGB picture."""
        return next(self._embeddings(cv2.cvtColor(image, cv2.COLOR_RGB2BGR)), None)

    def embed_clip(self, clip: str | Path) -> list[biover.Floats]:
        """The embedding of each face in each frame."""
        capture, embeddings = cv2.VideoCapture(str(clip)), list[biover.Floats]()
        while (frame := capture.read()[1]) is not None:
            embeddings += self._embeddings(frame)
        capture.release()
        return embeddings

    def _embeddings(self, image: cv2.typing.MatLike) -> Iterator[biover.Floats]:
        if (scale := self._least_side / max(image.shape[:2])) > 1:
            image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
        if (size := (image.shape[1], image.shape[0])) != tuple(self._detector.getInputSize()):
            self._detector.setInputSize(size)
        faces = self._detector.detect(image)[1]
        for face in sorted(() if faces is None else faces, key=lambda face: -face[-1]):
            vector = self._recogniser.feature(self._recogniser.alignCrop(image, face))[0]
            yield vector / np.linalg.norm(vector)
