"""Holistic features: equation 5."""

import functools
from collections.abc import Sequence
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from biover import Face, Floats, InputError, Training
from biover_plugins.wong.learnt import Learnt


class Pca(Learnt):
    """The grey pixels' leading principal components, x = Uᵀ(f - mean)."""

    def __init__(self, components: Annotated[int, Field(ge=1)] = 40) -> None:
        self.components = components

    def fit(self, training: Training) -> None:
        from sklearn.decomposition import PCA

        vectors = _face_vectors([example.face for example in training.examples])
        if self.components >= min(vectors.shape):
            raise InputError(
                f"pca can find at most {min(vectors.shape) - 1} components in these faces, not "
                f"{self.components}; add photos, or lower components"
            )
        pca = PCA(self.components, svd_solver="randomized", random_state=0).fit(vectors)
        self.restore({"mean": pca.mean_.astype(np.float16), "basis": pca.components_.T.astype(np.float16)})

    def extract(self, faces: Sequence[Face]) -> Floats:
        return (_face_vectors(faces) - self.arrays["mean"]) @ self.model

    @functools.cached_property
    def model(self) -> Floats:
        return self.arrays["basis"].astype(np.float64)


def _face_vectors(faces: Sequence[Face]) -> Floats:
    return np.array([cv2.cvtColor(face.image, cv2.COLOR_RGB2GRAY).ravel("F") for face in faces], np.float64)
