"""Features from a small network of our own, which ships with the system."""

import functools
from pathlib import Path
from typing import Annotated

from pydantic import Field

from biover import Face, Floats, read_model
from biover.inference import Network, Recipe
from biover.toolkit import ArrayState
from biover_plugins.cctv.mapped import Mapped, shown


class SmallEmbedder(ArrayState, Mapped):
    """An embedding and a feature map like those of `onnx_map`. It needs no download."""

    def __init__(
        self,
        network: Annotated[
            Path | None, Field(description="A trained `embedder_network`, in place of the shipped one.")
        ] = None,
    ) -> None:
        if network:
            self.restore(read_model(network, "embedder_network"))

    @functools.cached_property
    def model(self) -> Network:
        side = int(self.arrays["side"])
        return Network(self.arrays["embedder"].tobytes(), Recipe((side, side)))

    def layout(self, length: int) -> dict[str, slice]:
        boundary = int(self.arrays["length"])
        return {"embedding": slice(0, boundary), "map": slice(boundary, length)}

    def parts(self, face: Face, probe: bool) -> tuple[Floats, Floats]:
        embedding, feature_map = self.model(shown(face, int(self.arrays["side"])))
        return embedding, feature_map
