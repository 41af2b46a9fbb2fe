"""Inference on OpenVINO's CPU runtime."""

import contextlib
import hashlib
import io
import os
import platform
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from biover import BioverError, ConfigError, Floats, Image, write_atomically

PRECISIONS = ("f32", "bf16")


def openvino() -> Any:
    # The converter that OpenVINO imports by default sends a usage event; without it, nothing is sent.
    hidden = "openvino.tools.ovc"
    if "openvino" not in sys.modules:
        sys.modules[hidden] = None  # type: ignore[assignment]
        try:
            __import__("openvino")
        finally:
            del sys.modules[hidden]
    return sys.modules["openvino"]


@dataclass
class Network:
    """An ONNX model that takes a batch of RGB pictures. It is compiled on first use."""

    locate: Callable[[], Path]
    batch_shape: tuple[int, int, int]  # count, height and width; -1 for any
    bgr: bool = False
    mean: float = 0.0
    scale: float = 1.0
    taps: tuple[str, ...] = ()  # inner tensors to give after the model's own outputs
    _compiled: Any = field(default=None, init=False)
    _thread: threading.local = field(default_factory=threading.local, init=False)

    def __call__(self, pictures: Image) -> list[Floats]:
        if not hasattr(self._thread, "request"):
            with _compiling:
                self._compiled = self._compiled or self._compile()
            self._thread.request = self._compiled.create_infer_request()
        return list(self._thread.request.infer(np.ascontiguousarray(pictures)).to_tuple())

    def _compile(self) -> Any:
        core, path = openvino().Core(), self.locate()
        settings = _settings(core)
        model = core.read_model(self._mended(path))
        count, height, width = self.batch_shape
        model.reshape([count, 3, height, width])
        model.add_outputs(list(self.taps))
        return core.compile_model(self._with_preprocessing(model), "CPU", settings)

    def _mended(self, path: Path) -> bytes:
        from biover_plugins.neural.graphs import fold_weights

        return fold_weights(path)

    def _with_preprocessing(self, model: Any) -> Any:
        ov = openvino()
        steps = ov.preprocess.PrePostProcessor(model)
        steps.input().tensor().set_element_type(ov.Type.u8).set_layout(ov.Layout("NHWC"))
        steps.input().model().set_layout(ov.Layout("NCHW"))
        pixels = steps.input().preprocess().convert_element_type(ov.Type.f32)
        if self.bgr:
            pixels.reverse_channels()
        if (self.mean, self.scale) != (0, 1):
            pixels.mean(self.mean).scale(1 / self.scale)
        return steps.build()


_compiling = threading.Lock()


def _settings(core: Any) -> dict[str, Any]:
    quickest = "bf16" if "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES") else "f32"
    precision = os.environ.get("BIOVER_PRECISION") or quickest
    if precision not in PRECISIONS:
        raise ConfigError(f"BIOVER_PRECISION is {precision!r}; choose from: {', '.join(PRECISIONS)}")
    threads = int(os.environ.get("OMP_NUM_THREADS", 0))
    return {
        "INFERENCE_PRECISION_HINT": precision,
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_CPU_PINNING": False,
    }
