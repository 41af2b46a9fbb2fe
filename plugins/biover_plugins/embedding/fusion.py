"""Several extractors as one."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from biover import ConfigError, Extractor, Face, Floats
from biover.toolkit import unit


class Fusion:
    """Joins the extractors' unit vectors, so that the cosine of two faces is the weighted mean of theirs."""

    def __init__(
        self,
        extractors: Annotated[list[Extractor], Field(min_length=2)],
        weights: Annotated[
            list[Annotated[float, Field(gt=0)]] | None, Field(description="One for each; equal if left out.")
        ] = None,
    ) -> None:
        weights = weights or [1.0] * len(extractors)
        if len(weights) != len(extractors):
            raise ConfigError(f"fusion has {len(extractors)} extractors; give as many weights")
        self.extractors = extractors
        self._gains = np.sqrt(np.divide(weights, sum(weights)))

    def extract(self, faces: Sequence[Face]) -> Floats:
        vectors = [unit(extractor.extract(faces)) for extractor in self.extractors]
        return np.hstack([gain * part for gain, part in zip(self._gains, vectors, strict=True)])

    def layout(self, length: int) -> dict[str, slice]:
        return {"embedding": slice(0, length)}
