"""A network compiled for this machine, once."""

import contextlib
import hashlib
import io
import threading
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from biover import Floats, Image, InputError, write_atomically
from biover_plugins.neural import runtime

_compiling, _traffic = threading.Lock(), runtime.Traffic()


@dataclass(frozen=True)
class Recipe:
    """How to run an ONNX file on uint8 RGB pictures."""

    shape: tuple[int, int] = (-1, -1)  # height and width; -1 for any
    bgr: bool = False
    mean: float = 0.0
    scale: float = 1.0
    taps: tuple[str, ...] = ()  # inner tensors to give after the model's own outputs
    int8_range: tuple[float, float] | None = None  # of the inner activations, if 8 bits may stand for them


class Network:
    """Alone, a call is spread over every core. When several threads call, each has a core to itself."""

    def __init__(self, locate: Callable[[], Path], recipe: Recipe) -> None:
        self._locate, self._recipe = locate, recipe
        self._compiled: dict[bool, Any] = {}
        self._thread = threading.local()

    def __call__(self, picture: Image) -> list[Floats]:
        """Each output for one picture."""
        with _traffic as crowded:
            outputs = self._request(crowded).infer(np.ascontiguousarray(picture[None]))
        return [output[0] for output in outputs.values()]

    def _request(self, crowded: bool) -> Any:
        requests = vars(self._thread).setdefault("requests", {})
        if crowded not in requests:
            with _compiling:
                if crowded not in self._compiled:
                    self._compiled[crowded] = _compiled(
                        self._locate(), self._recipe, runtime.settings(crowded)
                    )
            requests[crowded] = self._compiled[crowded].create_infer_request()
        return requests[crowded]


def _compiled(path: Path, recipe: Recipe, settings: dict[str, Any]) -> Any:
    """Mending and compiling take a second or two, so the result is kept in the user's cache."""
    cached = platformdirs.user_cache_path("biover") / f"{_cache_key(path, recipe)}.blob"
    with contextlib.suppress(OSError, RuntimeError):
        with cached.open("rb", buffering=0) as saved:
            checksum, blob = saved.read(4), saved.read()
        if checksum == _checksum(blob):
            return runtime.core().import_model(blob, "CPU", settings)
    from biover_plugins.neural.graphs import prepare

    compiled = runtime.core().compile_model(prepare(path, recipe), "CPU", settings)
    compiled.export_model(file := io.BytesIO())
    with contextlib.suppress(InputError):  # a read-only home only makes each start slower
        write_atomically(cached, _checksum(file.getvalue()) + file.getvalue())
    return compiled


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)


def _cache_key(path: Path, recipe: Recipe) -> str:
    device = [
        runtime.core().get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
    ]
    key = hashlib.sha256(repr((recipe, runtime.precision(), runtime.openvino().__version__, device)).encode())
    key.update(Path(__file__).with_name("graphs.py").read_bytes())
    with path.open("rb") as file:
        key.update(hashlib.file_digest(file, "sha256").digest())
    return key.hexdigest()[:32]
