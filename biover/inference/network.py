"""A network that several threads may call."""

import threading
from pathlib import Path
from typing import Any

import numpy as np

from biover.components.models import model_path
from biover.inference import runtime
from biover.inference.compiling import compiled
from biover.inference.recipe import Recipe
from biover.types.faces import Floats, Image

_concurrency = runtime.ConcurrencyMonitor()


class Network:
    """Alone, a call is spread over every core. When several threads call, each has a core to itself."""

    def __init__(self, model: str | Path | bytes, recipe: Recipe) -> None:
        """`model` is a registered model's name, an ONNX file, or the bytes of one."""
        self._model, self._recipe = model, recipe
        self._compiled: dict[bool, Any] = {}
        self._compiling, self._thread = threading.Lock(), threading.local()

    def __call__(self, picture: Image) -> list[Floats]:
        """Each output for one picture."""
        with _concurrency as concurrent:
            outputs = self._request(concurrent).infer(np.ascontiguousarray(picture[None]), share_inputs=True)
        return [output[0] for output in outputs.values()]

    def load(self, concurrent: bool = False, *, download: bool = True) -> Any:
        with self._compiling:
            if concurrent not in self._compiled:
                model = self._model
                source = model_path(model, download=download) if isinstance(model, str) else model
                self._compiled[concurrent] = compiled(source, self._recipe, runtime.settings(concurrent))
            return self._compiled[concurrent]

    def _request(self, concurrent: bool) -> Any:
        requests = vars(self._thread).setdefault("requests", {})
        if concurrent not in requests:
            requests[concurrent] = self.load(concurrent).create_infer_request()
        return requests[concurrent]
