"""OpenVINO's CPU runtime, loaded without its telemetry."""

import functools
import importlib
import os
import platform
import sys
import threading
import time
from typing import Any

from biover.errors import ConfigError

PRECISIONS = ("f32", "bf16", "int8")
CONCURRENT_SECONDS = 0.2  # for which networks keep to one core each, after two threads have run them at once


_starting = threading.RLock()


def openvino() -> Any:
    # The converter that OpenVINO imports by default sends a usage event; without it, nothing is sent.
    converter = "openvino.tools.ovc"
    with _starting:
        if "openvino" not in sys.modules:
            sys.modules[converter] = None  # type: ignore[assignment]
            try:
                vars(__import__("openvino"))["__getattr__"] = _converter_on_demand
            finally:
                del sys.modules[converter]
    import openvino

    return openvino


def _converter_on_demand(name: str) -> Any:
    """The host program's own `openvino.convert_model`, imported only if it asks."""
    if name != "convert_model":
        raise AttributeError(f"module 'openvino' has no attribute {name!r}")
    return importlib.import_module("openvino.tools.ovc").convert_model


def ops() -> Any:
    return openvino().opset13


def tensor(model: Any, name: str) -> Any:
    """The inner tensor of that name, or None."""
    return next(
        (port for node in model.get_ops() for port in node.outputs() if name in port.get_names()), None
    )


def core() -> Any:
    with _starting:
        return _core()


@functools.cache
def _core() -> Any:
    return openvino().Core()


def precision() -> str:
    """BIOVER_PRECISION, or the quickest arithmetic that this processor has."""
    chosen = os.environ.get("BIOVER_PRECISION")
    if chosen and chosen not in PRECISIONS:
        raise ConfigError(f"BIOVER_PRECISION is {chosen!r}; choose from: {', '.join(PRECISIONS)}")
    if chosen:
        return chosen
    if platform.machine().lower() in ("x86_64", "amd64"):
        return "int8"
    return "bf16" if has_bf16() else "f32"


def has_bf16() -> bool:
    return "BF16" in core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


class ConcurrencyMonitor:
    """Notices when several threads run networks at once. Entering says whether they lately have."""

    def __init__(self) -> None:
        self._inside: set[int] = set()
        self._until = 0.0
        self._forked = False
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._after_fork)

    def _after_fork(self) -> None:
        """The runtime's threads for concurrent calls stay in the parent, and would be awaited for ever."""
        self._forked = self._forked or self._until > 0
        self._inside.clear()

    def __enter__(self) -> bool:
        self._inside.add(threading.get_ident())
        if len(self._inside) > 1:
            self._until = time.monotonic() + CONCURRENT_SECONDS
        return not self._forked and time.monotonic() < self._until

    def __exit__(self, *_: object) -> None:
        self._inside.discard(threading.get_ident())


def settings(concurrent: bool) -> dict[str, Any]:
    threads = os.environ.get("OMP_NUM_THREADS", "")
    # Only some layers can run in 8 bits, and the rest take the quickest floats.
    half = precision() == "bf16" or (precision() == "int8" and has_bf16())
    return {
        "INFERENCE_PRECISION_HINT": "bf16" if half else "f32",
        "INFERENCE_NUM_THREADS": int(threads) if threads.isdecimal() else 0,
        "PERFORMANCE_HINT": "THROUGHPUT" if concurrent else "LATENCY",
        "ENABLE_CPU_PINNING": False,
    }
