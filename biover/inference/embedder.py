"""An embedding network, with the parameters that any extractor built on one takes."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from biover.errors import ConfigError
from biover.inference.network import Network
from biover.inference.recipe import Recipe
from biover.types.faces import Floats, Image

Model = Annotated[str, Field(description="A name from `biover models`.")]
File = Annotated[Path | None, Field(description="An ONNX file, in place of `model`.")]
Size = Annotated[int, Field(ge=16, description="The side of the picture that it takes.")]
Int8Range = Annotated[
    tuple[float, float] | None,
    Field(description="The span of its inner activations, if it may run in 8 bits."),
]


class Embedder:
    """Runs a registered `model`, or any ONNX `file` that takes (pixel - mean) * scale as NCHW."""

    taps: tuple[str, ...] = ()  # inner feature maps that `run` gives too

    def __init__(
        self,
        model: Model = "sface",
        file: File = None,
        size: Size = 112,
        channels: Literal["rgb", "bgr"] = "rgb",
        mean: float = 0.0,
        scale: Annotated[float, Field(gt=0)] = 1.0,
        int8_range: Int8Range = None,
    ) -> None:
        if model.lower().endswith(".onnx"):
            raise ConfigError(f"`model` is a name from `biover models`; for a file, write `file: {model}`")
        if file and file.is_dir():
            raise ConfigError(f"{file} is a folder; give the ONNX file in it")
        if int8_range and int8_range[0] >= int8_range[1]:
            raise ConfigError(f"int8_range must rise, such as [-4, 10]; got {list(int8_range)}")
        self.size = size
        self.source = file or model
        self.recipe = Recipe((size, size), channels == "bgr", mean, scale, self.taps, int8_range)
        self._network = Network(self.source, self.recipe)

    def preload(self) -> None:
        self._network.load(download=False)  # a download on a spare thread could not be interrupted

    def run(self, image: Image) -> list[Floats]:
        if image.shape[:2] != (self.size, self.size):
            raise ConfigError(f"the extractor takes faces of {self.size} px; give the aligner that size")
        return self._network(image)
