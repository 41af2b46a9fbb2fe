"""An embedding together with what the network's last feature map still knows of a tiny or turned face."""

import functools
import logging
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from biover import Face, Floats, InputError, Training, progress, read_model
from biover.inference import Embedder, File, Int8Range, Model, Network, Size
from biover.toolkit import ArrayState, nest, unit, unnest
from biover_plugins.cctv.adapted import AdaptedRecipe
from biover_plugins.cctv.channels import ChannelStatistics
from biover_plugins.cctv.conditions import nearest_anchor
from biover_plugins.cctv.mapped import Mapped, shown

SMALL_PX = 44  # a probe below this height goes through the adapted network; a larger one gains nothing
_NEEDS = "onnx_map learns from people who have both a clean frontal photo and a small or turned one"

log = logging.getLogger(__name__)


class MapExtractor(ArrayState, Mapped, Embedder):
    """The unit embedding, then the inner `tensor` reduced to the `kept` channels that survive CCTV best.

    A network's last layer is trained on sharp faces, and throws away the coarse traits that are all a tiny
    face has. Train this on a list with clean frontals and small or turned photos of each person; an optional
    `site` column keeps a studio's look from being learnt as its sitters'.
    """

    def __init__(
        self,
        model: Model = "sface",
        file: File = None,
        size: Size = 112,
        channels: Literal["rgb", "bgr"] = "rgb",
        mean: float = 0.0,
        scale: Annotated[float, Field(gt=0)] = 1.0,
        int8_range: Int8Range = None,
        tensor: Annotated[str, Field(description="The name of the last feature map.")] = "conv_14_relu",
        kept: Annotated[int, Field(ge=1)] = 20,
        adaptation: Annotated[
            Path | None, Field(description="A trained `sface_adaptation`, for small probes.")
        ] = None,
    ) -> None:
        self.taps, self.kept, self.adaptation = (tensor,), kept, adaptation
        Embedder.__init__(self, model, file, size, channels, mean, scale, int8_range)

    def fit(self, training: Training) -> None:
        if self.adaptation:
            self.restore({**self.arrays, **nest("adapted", read_model(self.adaptation, "sface_adaptation"))})
        statistics = ChannelStatistics()
        for example in progress(training.examples, "Reading feature maps"):
            site, anchor = example.sample.labels.get("site", ""), nearest_anchor(example.face.condition)
            _, feature_map = self._outputs(example.face, probe=True)
            cells = feature_map.reshape(-1, feature_map.shape[-1])
            statistics.add(cells, example.sample.subject, site, anchor)
        if (projection := statistics.cca_projection(self.kept)) is not None:
            self.restore({**self.arrays, "projection": projection, "mean": statistics.mean() @ projection})
        elif "projection" in self.arrays:
            log.warning("%s; it keeps what it had learnt", _NEEDS)
        else:
            raise InputError(f"{_NEEDS}; `biover simulate` makes small ones")

    @functools.cached_property
    def model(self) -> Network | None:
        """The adapted network, if there is one."""
        difference = unnest("adapted", self.arrays)
        return Network(self.source, AdaptedRecipe.of(self.recipe, difference)) if difference else None

    def layout(self, length: int) -> dict[str, slice]:
        boundary = length - self.arrays["mean"].size
        return {"embedding": slice(0, boundary), "map": slice(boundary, length)}

    def parts(self, face: Face, probe: bool) -> tuple[Floats, Floats]:
        embedding, feature_map = self._outputs(face, probe)
        # A row of the map at a time: a larger product wakes BLAS's threads, which then starve the network's.
        rows = feature_map @ self.arrays["projection"]
        reduced = unit(rows.reshape(-1, rows.shape[-1]) - self.arrays["mean"])
        return embedding, reduced.ravel()

    def _outputs(self, face: Face, probe: bool) -> tuple[Floats, Floats]:
        """The embedding, and the map as rows, columns and channels."""
        if probe and face.condition.size < SMALL_PX and self.model:
            embedding, *_, feature_map = self.model(shown(face, int(self.arrays["adapted/side"])))
        else:
            embedding, *_, feature_map = self.run(shown(face))
        return embedding.ravel(), feature_map
