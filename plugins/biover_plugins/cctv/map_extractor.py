"""An embedding together with what the network's last feature map still knows of a tiny or turned face."""

import logging
from collections.abc import Sequence
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import Field

from biover import Face, Floats, InputError, Training, progress
from biover.inference import Embedder, File, Int8Range, Model, Size
from biover.toolkit import ArrayState, unit
from biover_plugins.cctv.channels import ChannelStatistics
from biover_plugins.cctv.conditions import nearest_anchor

TURNED = 15  # degrees
_NEEDS = "onnx_map learns from people who have both a clean frontal photo and a small or turned one"

log = logging.getLogger(__name__)


class MapExtractor(ArrayState, Embedder):
    """The unit embedding, then the inner `tensor` reduced to the `kept` channels that survive CCTV best.

    A network's last layer is trained on sharp faces, and throws away the coarse traits that are all a tiny
    face has. Train this on a list with clean frontals and small or turned photos of each person; an optional
    `site` column keeps a studio's look from being learnt as its sitters'.
    """

    def __init__(
        self,
        model: Model = "sface",
        file: File = None,
        size: Size = 112,
        channels: Literal["rgb", "bgr"] = "rgb",
        mean: float = 0.0,
        scale: Annotated[float, Field(gt=0)] = 1.0,
        int8_range: Int8Range = None,
        tensor: Annotated[str, Field(description="The name of the last feature map.")] = "conv_14_relu",
        kept: Annotated[int, Field(ge=1)] = 20,
    ) -> None:
        self.taps, self.kept = (tensor,), kept
        Embedder.__init__(self, model, file, size, channels, mean, scale, int8_range)

    def fit(self, training: Training) -> None:
        statistics = ChannelStatistics()
        for example in progress(training.examples, "Reading feature maps"):
            site, anchor = example.sample.labels.get("site", ""), nearest_anchor(example.face.condition)
            _, feature_map = self._outputs(example.face)
            cells = feature_map.reshape(-1, feature_map.shape[-1])
            statistics.add(cells, example.sample.subject, site, anchor)
        if (projection := statistics.cca_projection(self.kept)) is not None:
            self.restore({"projection": projection, "mean": statistics.mean() @ projection})
        elif self.arrays:
            log.warning("%s; it keeps what it had learnt", _NEEDS)
        else:
            raise InputError(f"{_NEEDS}; `biover simulate` makes small ones")

    def extract(self, faces: Sequence[Face]) -> Floats:
        return np.stack([self._vector(face) for face in faces])

    def layout(self, length: int) -> dict[str, slice]:
        boundary = length - self.arrays["mean"].size
        return {"embedding": slice(0, boundary), "map": slice(boundary, length)}

    def _vector(self, face: Face) -> Floats:
        embedding, feature_map = self._outputs(face)
        # A row of the map at a time: a larger product wakes BLAS's threads, which then starve the network's.
        rows = feature_map @ self.arrays["projection"]
        reduced = unit(rows.reshape(-1, rows.shape[-1]) - self.arrays["mean"])
        return np.concatenate([unit(embedding), unit(reduced.ravel())])

    def _outputs(self, face: Face) -> tuple[Floats, Floats]:
        """The embedding, and the map as rows, columns and channels."""
        # With every turned face looking right, a cell always shows the same part of the head.
        image = np.asarray(cv2.flip(face.image, 1), np.uint8) if face.condition.yaw < -TURNED else face.image
        embedding, *_, feature_map = self.run(image)
        return embedding.ravel(), feature_map
