"""Regularised canonical correlation, patch by patch: what two pictures of one person have in common."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from biover import Floats, State

_MAX_A_PATCH = 48  # directions
_PEOPLE_A_PRODUCT = 32  # one large product is quicker than many small ones


@dataclass(frozen=True, eq=False)
class Moments:
    """One kind of picture. Arrays lead with the patch, and each person counts alike."""

    mean: Floats
    people: Floats  # each person's mean, less `mean`
    covariance: Floats

    @classmethod
    def of(cls, people: Iterable[Floats]) -> Self:
        """From each person's (patches, pictures, bins)."""
        means, waiting = [], []
        within: Floats = np.zeros((), np.float32)
        for pictures in people:
            means.append(pictures.mean(axis=1, keepdims=True))
            waiting.append((pictures - means[-1]) / pictures.shape[1] ** 0.5)
            if len(waiting) == _PEOPLE_A_PRODUCT:
                within, waiting = within + _scatter(waiting), []
        mean = np.mean(means, axis=0)
        centred = [person - mean for person in means]
        covariance = (within + _scatter(waiting + centred)) / len(means)
        return cls(mean[:, 0], np.concatenate(centred, axis=1), covariance)

    def widened(self, others: Floats) -> Self:
        """Add the spread of pictures that have no partner, so that what sets them apart counts for less."""
        spread = _scatter([others - self.mean[:, None]]) / others.shape[1]
        return replace(self, covariance=(self.covariance + spread) / 2)

    def whitener(self, ridge: float) -> Floats:
        size = self.covariance.shape[-1]
        floor = ridge * np.trace(self.covariance, axis1=1, axis2=2) / size + 1e-9
        lower = np.linalg.cholesky(self.covariance + floor[:, None, None] * np.eye(size))
        return np.linalg.inv(lower).swapaxes(1, 2).astype(np.float32)


def _scatter(parts: Sequence[Floats]) -> Floats:
    rows = np.concatenate(parts, axis=1)
    return rows.swapaxes(1, 2) @ rows


def correlate(a: Moments, b: Moments, features: int, ridge: float) -> tuple[State, State]:
    """For either kind, the projection onto the best-correlated directions of all the patches."""
    white_a, white_b = a.whitener(ridge), b.whitener(ridge)
    cross = (a.people @ white_a).swapaxes(1, 2) @ (b.people @ white_b) / a.people.shape[1]
    left, strength, right = np.linalg.svd(cross)
    best = np.sort(np.argsort(-strength[:, :_MAX_A_PATCH], axis=None)[:features])
    patch, rank = np.divmod(best, _MAX_A_PATCH)
    weight = np.sqrt(strength[patch, rank, None])
    return (
        _projection(weight * (white_a @ left)[patch, :, rank], a.mean, patch),
        _projection(weight * (white_b @ right.swapaxes(1, 2))[patch, :, rank], b.mean, patch),
    )


def _projection(directions: Floats, mean: Floats, patch: NDArray[np.intp]) -> State:
    step = abs(directions).max(axis=1) / 127 + 1e-12
    levels = np.rint(directions / step[:, None]).astype(np.int8)
    offset = (levels * mean[patch]).sum(axis=1)
    return {"patch": patch.astype(np.uint8), "levels": levels, "step": step, "offset": offset}


def project(state: State, patches: Floats) -> Floats:
    """From one face's (patches, bins) to a vector of unit length."""
    products = np.einsum("fb,fb->f", state["levels"], patches[state["patch"]])
    vector = (products - state["offset"]) * state["step"]
    return vector / (np.linalg.norm(vector) + 1e-12)
