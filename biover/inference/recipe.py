"""What a network needs besides its file."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Recipe:
    """How to run an ONNX file on uint8 RGB pictures."""

    shape: tuple[int, int] = (-1, -1)  # height and width; -1 for any
    bgr: bool = False
    mean: float = 0.0
    scale: float = 1.0
    taps: tuple[str, ...] = ()  # feature maps to give, channels last, after the model's own outputs
    int8_range: tuple[float, float] | None = None  # of the inner activations, if 8 bits may stand for them

    def rebuilt(self, model: Any) -> Any:
        """The OpenVINO model with whatever changes suit this one network."""
        return model

    def edit(self, graph: Any) -> None:
        """Change the ONNX graph in place, before OpenVINO reads it."""
