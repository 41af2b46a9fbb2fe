"""A network that several threads may call."""

import threading
from pathlib import Path
from typing import Any

import numpy as np

from biover import Floats, Image, model_path
from biover_plugins.neural import runtime
from biover_plugins.neural.compiling import compiled
from biover_plugins.neural.recipe import Recipe

_traffic = runtime.Traffic()


class Network:
    """Alone, a call is spread over every core. When several threads call, each has a core to itself."""

    def __init__(self, model: str | Path, recipe: Recipe) -> None:
        """`model` is a registered model's name, or a file."""
        self._model, self._recipe = model, recipe
        self._compiled: dict[bool, Any] = {}
        self._compiling, self._thread = threading.Lock(), threading.local()

    def __call__(self, picture: Image) -> list[Floats]:
        """Each output for one picture."""
        with _traffic as crowded:
            outputs = self._request(crowded).infer(np.ascontiguousarray(picture[None]), share_inputs=True)
        return [output[0] for output in outputs.values()]

    def load(self, crowded: bool = False, *, download: bool = True) -> Any:
        with self._compiling:
            if crowded not in self._compiled:
                model = self._model
                path = model if isinstance(model, Path) else model_path(model, download=download)
                self._compiled[crowded] = compiled(path, self._recipe, runtime.settings(crowded))
            return self._compiled[crowded]

    def _request(self, crowded: bool) -> Any:
        requests = vars(self._thread).setdefault("requests", {})
        if crowded not in requests:
            requests[crowded] = self.load(crowded).create_infer_request()
        return requests[crowded]
