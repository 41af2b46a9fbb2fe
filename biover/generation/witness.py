"""Making a likeness from what a witness says."""

from collections.abc import Mapping
from typing import Generic

from biover.errors import InputError
from biover.generation.generator import FaceGenerator, Method, Sketch, settings

MAX_UNDO = 100  # a sketch takes over a megabyte


class Witness(Generic[Sketch]):
    """Start from what the witness is sure of, ask for changes, and restart if they lead nowhere."""

    def __init__(
        self, generator: FaceGenerator[Sketch], start: Sketch, method: Method = "parallel", step: float = 0.5
    ) -> None:
        self.generator, self.method, self.step = generator, method, step
        self._history = [start]

    @property
    def sketch(self) -> Sketch:
        return self._history[-1]

    def change(self, levels: Mapping[str, str | float]) -> None:
        self._keep(self.generator.evolve(self.sketch, levels, self.method, self.step))

    def adjust(self, levels: Mapping[str, str | float]) -> None:
        self._keep(self.generator.adjust(self.sketch, levels))

    def restart(self, levels: Mapping[str, str | float]) -> None:
        """Go to the prototype of a new description. This can be undone too."""
        self._keep(self.generator.prototype(levels))

    def undo(self) -> None:
        if len(self._history) == 1:
            raise InputError("there is nothing to undo")
        self._history.pop()

    def hear(self, line: str) -> None:
        """Act on `undo`, on `restart` or `adjust` and a description, or on changes such as `jaw=wide`."""
        verb, _, rest = line.strip().lower().partition(" ")
        if verb == "undo" and not rest:
            self.undo()
        elif verb == "restart":
            self.restart(settings([rest]))
        elif verb == "adjust":
            self.adjust(settings([rest]))
        elif verb:
            self.change(settings([line]))

    def _keep(self, sketch: Sketch) -> None:
        self._history = [*self._history[-MAX_UNDO:], sketch]
