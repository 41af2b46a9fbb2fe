"""A network that several threads may call."""

import threading
from pathlib import Path
from typing import Any

import numpy as np

from biover import Floats, Image
from biover_plugins.neural import runtime
from biover_plugins.neural.compiling import compiled
from biover_plugins.neural.recipe import Recipe

_compiling, _traffic = threading.Lock(), runtime.Traffic()


class Network:
    """Alone, a call is spread over every core. When several threads call, each has a core to itself."""

    def __init__(self, model: str | Path, recipe: Recipe) -> None:
        """`model` is a registered model's name, or a file."""
        self._model, self._recipe = model, recipe
        self._compiled: dict[bool, Any] = {}
        self._thread = threading.local()

    def __call__(self, picture: Image) -> list[Floats]:
        """Each output for one picture."""
        with _traffic as crowded:
            outputs = self._request(crowded).infer(np.ascontiguousarray(picture[None]), share_inputs=True)
        return [output[0] for output in outputs.values()]

    def _request(self, crowded: bool) -> Any:
        requests = vars(self._thread).setdefault("requests", {})
        if crowded not in requests:
            with _compiling:
                if crowded not in self._compiled:
                    self._compiled[crowded] = compiled(self._model, self._recipe, runtime.settings(crowded))
            requests[crowded] = self._compiled[crowded].create_infer_request()
        return requests[crowded]
