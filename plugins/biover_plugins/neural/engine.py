"""Inference on OpenVINO's CPU runtime."""

import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from biover import Floats, Image


def _openvino() -> Any:
    # The converter that OpenVINO imports by default sends a usage event; without it, nothing is sent.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    import openvino

    return openvino


class Network:
    """An ONNX model that takes a batch of uint8 pictures, compiled on first use."""

    def __init__(
        self, locate: Callable[[], Path], shape: tuple[int, int, int], bgr: bool, mean: float, scale: float
    ) -> None:
        self._locate, self._shape, self._bgr, self._mean, self._scale = locate, shape, bgr, mean, scale
        self._compiled: Any = None
        self._lock = threading.Lock()
        self._thread = threading.local()

    def __call__(self, pictures: Image) -> list[Floats]:
        if not hasattr(self._thread, "request"):
            with self._lock:
                self._compiled = self._compiled or self._compile()
            self._thread.request = self._compiled.create_infer_request()
        return list(self._thread.request.infer(np.ascontiguousarray(pictures)).to_tuple())

    def _compile(self) -> Any:
        from biover_plugins.neural.graphs import fold_weights

        ov = _openvino()
        core = ov.Core()
        model = core.read_model(fold_weights(self._locate()))
        batch, height, width = self._shape
        model.reshape([batch, 3, height, width])
        steps = ov.preprocess.PrePostProcessor(model)
        steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
        steps.input().model().set_layout(ov.Layout("NCHW"))
        pixels = steps.input().preprocess().convert_element_type(ov.Type.f32)
        if self._bgr:
            pixels.reverse_channels()
        pixels.mean(self._mean).scale(1 / self._scale)
        threads = int(os.environ.get("OMP_NUM_THREADS", 0))
        return core.compile_model(
            steps.build(), "CPU", {"INFERENCE_NUM_THREADS": threads, "ENABLE_CPU_PINNING": False}
        )
