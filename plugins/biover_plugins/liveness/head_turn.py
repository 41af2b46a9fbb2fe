"""Telling a turning head from a flat picture, with no model."""

import itertools
from typing import Annotated

from pydantic import Field

from biover import Measures, Presentation, Refusal
from biover_plugins.liveness.parallax import parallax, patch

_NO_TURN = Refusal(
    "no_head_turn",
    "the face did not move as a turning head does; face the camera, then turn your head slowly",
)


class HeadTurn:
    """Passes a probe only if its nose moves against its face. A replayed video passes too."""

    def __init__(
        self,
        min_parallax: Annotated[
            float, Field(gt=0, description="In pixels of a face that is aligned to 112.")
        ] = 1.55,
        min_size: Annotated[float, Field(ge=0, description="The least face height, in pixels.")] = 60,
    ) -> None:
        self.min_parallax, self.min_size = min_parallax, min_size

    def check(self, presentation: Presentation) -> Refusal | Measures | None:
        if presentation.role == "reference":
            return None
        # Two stills could be two prints, so only frames of a clip count.
        crops = [crop for crop in presentation.crops if crop.time is not None]
        large = [crop for crop in crops if crop.detection.box.height >= self.min_size]
        if crops and not large:
            return Refusal("too_far_for_liveness", "the face is too small to tell from a print; come closer")
        patches = list(map(patch, large))
        # Neighbouring frames differ least, so they are not worth a search.
        pairs = ((first, second) for index, first in enumerate(patches) for second in patches[index + 2 :: 2])
        enough = (found for found in itertools.starmap(parallax, pairs) if found >= self.min_parallax)
        found = next(enough, None)
        return _NO_TURN if found is None else {"parallax": found}
