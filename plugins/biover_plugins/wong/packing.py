"""A regression as compact arrays. At the paper's settings its weights are 3.3 MB a view as floats."""

import zlib

import numpy as np

from biover import Floats, State
from biover_plugins.wong.blocks import Basis, LocalPca
from biover_plugins.wong.regression import Regression, Settings


def pack(regression: Regression, settings: Settings, sources: Floats, tolerance: float) -> State:
    """Round the weights, so that views of faces like `sources` move by about `tolerance` grey levels.

    The blocks that overlap a pixel average their errors away, so a weight needs only two or three bits.
    """
    side, some = sources.shape[-1], sources[:: len(sources) // 16 + 1]
    coefficients = regression.source.analyse((some - regression.centre).reshape(-1, side, side))
    spread = np.sqrt(np.square(coefficients).mean(axis=(0, 2)))[:, None] + 1
    gain = settings.coefficients / np.sqrt(12) / settings.block * np.mean(1 / settings.grid(side).cover)
    step = np.maximum(tolerance / gain / spread, abs(regression.weights).max(axis=2) / 127)
    levels = np.rint(regression.weights / step[..., None]).astype(np.int8)
    deflate = zlib.compressobj(strategy=zlib.Z_RLE)
    images = {"centre": regression.centre, "mean": regression.mean, "motion": regression.motion}
    if isinstance(regression.source, LocalPca) and isinstance(regression.target, LocalPca):
        images |= {"source": regression.source.components, "target": regression.target.components}
    return {
        "levels": np.frombuffer(deflate.compress(levels.tobytes()) + deflate.flush(), np.uint8),
        "step": step.astype(np.float32),
        **{name: image.astype(np.float16) for name, image in images.items() if image is not None},
    }


def unpack(state: State, settings: Settings) -> Regression:
    floats = {name: array.astype(np.float32) for name, array in state.items() if name != "levels"}
    side, step = floats["mean"].shape[-1], floats["step"]
    levels = np.frombuffer(zlib.decompress(state["levels"].tobytes()), np.int8).reshape(*step.shape, -1)

    def basis(name: str) -> Basis:
        return LocalPca(settings.grid(side), floats[name]) if name in floats else settings.dct(side)

    return Regression(
        basis("source"), basis("target"), levels * step[..., None], floats["centre"], floats["mean"],
        floats.get("motion"), settings.detail,
    )  # fmt: skip
