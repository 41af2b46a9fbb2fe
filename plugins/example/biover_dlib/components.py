"""dlib behind biover's Detector and Extractor protocols. Its objects are not thread-safe, hence the locks."""

import functools
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import dlib
import numpy as np
from pydantic import Field

from biover import ConfigError, Detection, Face, Floats, Image, ModelError

CHIP = 150
Weights = Annotated[Path, Field(description="The folder that holds dlib's .dat files.")]


class HogDetector:
    """dlib's HOG detector of frontal faces, with the eyes from its five-point predictor."""

    def __init__(
        self,
        weights: Weights,
        upsample: Annotated[int, Field(ge=0, le=3, description="How often to double the picture first.")] = 1,
    ) -> None:
        self.file = _weights_file(weights, "shape_predictor_5_face_landmarks.dat")
        self.upsample = upsample
        self._lock = threading.Lock()

    @functools.cached_property
    def _models(self) -> tuple[Any, Any]:
        return dlib.get_frontal_face_detector(), dlib.shape_predictor(self.file)

    def detect(self, image: Image) -> list[Detection]:
        image = np.ascontiguousarray(image)
        with self._lock:
            find, locate = self._models
            shapes = [locate(image, box) for box in find(image, self.upsample)]
        return [Detection.at(_eyes(shape)) for shape in shapes]


class ResnetExtractor:
    """dlib's ResNet, which gives 128 values for a face of 150 px."""

    def __init__(self, weights: Weights) -> None:
        self.file = _weights_file(weights, "dlib_face_recognition_resnet_model_v1.dat")
        self._lock = threading.Lock()

    @functools.cached_property
    def _network(self) -> Any:
        return dlib.face_recognition_model_v1(self.file)

    def extract(self, faces: Sequence[Face]) -> Floats:
        chips = [np.ascontiguousarray(face.image) for face in faces]
        if any(chip.shape[:2] != (CHIP, CHIP) for chip in chips):
            raise ConfigError(f"dlib_resnet takes {CHIP} px faces; give the aligner `size: {CHIP}`")
        with self._lock:
            return np.array([self._network.compute_face_descriptor(chip) for chip in chips])


def _eyes(shape: Any) -> Floats:
    """dlib gives both corners of the eye on the picture's right, then of the other, then the nose."""
    corners = np.array([(point.x, point.y) for point in shape.parts()][:4])
    return corners.reshape(2, 2, 2).mean(axis=1)[::-1]


def _weights_file(folder: Path, name: str) -> str:
    if not (folder / name).is_file():
        raise ModelError(f"{name} is not in {folder}; point `weights` at the folder that holds it")
    return str(folder / name)
