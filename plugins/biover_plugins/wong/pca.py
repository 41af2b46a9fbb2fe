"""Holistic features: equation 5."""

import functools
from collections.abc import Sequence
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from biover import Face, Floats, InputError, Training
from biover.toolkit import ArrayState


class Pca(ArrayState):
    """The grey pixels' leading principal components, x = Uᵀ(f - mean)."""

    def __init__(
        self,
        components: Annotated[int, Field(ge=1, description="How many to keep.")] = 40,
        even_light: Annotated[
            bool, Field(description="First divide each pixel by the brightness around it.")
        ] = False,
    ) -> None:
        self.components, self.even_light = components, even_light

    def fit(self, training: Training) -> None:
        from sklearn.decomposition import PCA

        vectors = self._vectors([example.face for example in training.examples])
        if self.components >= min(vectors.shape):
            raise InputError(
                f"pca can find at most {min(vectors.shape) - 1} components in these faces, not "
                f"{self.components}; add photos, or lower components"
            )
        pca = PCA(self.components, svd_solver="randomized", random_state=0).fit(vectors)
        self.restore({"mean": pca.mean_.astype(np.float16), "basis": pca.components_.T.astype(np.float16)})

    def extract(self, faces: Sequence[Face]) -> Floats:
        return (self._vectors(faces) - self.arrays["mean"]) @ self.model

    @functools.cached_property
    def model(self) -> Floats:
        return self.arrays["basis"].astype(np.float64)

    def _vectors(self, faces: Sequence[Face]) -> Floats:
        greys = [cv2.cvtColor(face.image, cv2.COLOR_RGB2GRAY).astype(np.float64) for face in faces]
        if self.even_light:
            greys = [128 * grey / (cv2.GaussianBlur(grey, (0, 0), len(grey) / 12) + 8) for grey in greys]
        return np.array([grey.ravel("F") for grey in greys])
