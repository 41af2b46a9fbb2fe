"""Learning to correct YuNet's landmarks in poor copies of a photo, from those in the original."""

import math
from collections.abc import Iterator
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from biover import Detection, Floats, Image, InputError, Training, progress, read_image, simulate_probe
from biover.toolkit import ArrayState, Pyramid, transform, warp
from biover_plugins.detection.labelling import Labeller, is_turned
from biover_plugins.detection.refining import CloseUp, Refiner
from biover_plugins.detection.scanning import FIRST_SIDE, yunet_scanner

CLEAN_SHARE, CLEAN_SIZES, CCTV_SIZES = 0.2, (50, 200), (18, 72)
ROLLS = 6, 6, 6, 18  # degrees; each copy's roll is drawn with one of these deviations
MAX_SHIFT_PX = 30  # px in the window; a close-up that is further out shows something else
RIDGE = 6000  # the penalty weighs as much as this many examples
POINTS = 10  # coordinates of the five landmarks
BATCH = 1000  # examples that are summed in one product


class LandmarkRegression(ArrayState):
    """The correction that `yunet` makes to its landmarks. Train it on clean photos, frontal and turned.

    It needs no labels, and keeps only the solution of a ridge regression, which rests on covariances alone.
    """

    def __init__(
        self,
        copies: Annotated[int, Field(ge=1, description="Of each photo; twice this if it is turned.")] = 10,
    ) -> None:
        self.copies = copies
        self._scanner, self._refiner = yunet_scanner(), Refiner()

    def fit(self, training: Training) -> None:
        labeller, moments = Labeller(self._scanner, self._refiner), _Moments()
        for sample in progress(training.samples, "Simulating faces"):
            photo = training.image(sample)
            if face := labeller.label(photo):
                for close_up, landmarks in self._examples(photo, face, training.rng):
                    moments.add(close_up, landmarks)
        self.restore({"landmarks": moments.weights()})

    def _examples(
        self, photo: Image, face: Detection, rng: np.random.Generator
    ) -> Iterator[tuple[CloseUp, Floats]]:
        """A close-up of each of several poorer copies, and where the landmarks truly are in its window."""
        for _ in range(self.copies * (2 if is_turned(face) else 1)):
            copy, landmarks, size = _poorer_copy(photo, face, rng)
            pyramid, scale = Pyramid(copy), min(FIRST_SIDE / max(copy.shape), rng.uniform(25, 80) / size)
            found = [
                detection
                for detection in self._scanner.scan(pyramid, scale)
                if detection.box.contains(*landmarks.mean(axis=0))
            ]
            if found and (close_up := self._refiner.close_up(pyramid, found[0])):
                yield close_up, close_up.window.inside(landmarks)


def _poorer_copy(photo: Image, face: Detection, rng: np.random.Generator) -> tuple[Image, Floats, float]:
    """The photo rolled, shrunk and most often made CCTV, with its landmarks and the face's height."""
    clean = rng.random() < CLEAN_SHARE
    size = math.exp(rng.uniform(*np.log(CLEAN_SIZES if clean else CCTV_SIZES)))
    scale, sides = size / face.box.height, np.array(photo.shape[1::-1])
    roll = rng.normal(0, rng.choice(ROLLS))
    matrix = np.asarray(cv2.getRotationMatrix2D((sides / 2).tolist(), roll, scale), float)
    matrix[:, 2] += (scale - 1) * sides / 2
    small = warp(photo, matrix, *np.ceil(scale * sides).astype(int).tolist())
    copy = small if clean else read_image(simulate_probe(small, size, size, rng))
    margin = (len(copy) - len(small)) // 2
    return copy, transform(matrix, face.landmarks) + margin, size


class _Moments:
    """The summed products of inputs and shifts, for the frontal regression and for the turned one."""

    def __init__(self) -> None:
        self._pending: list[Floats] = []
        self._products = np.zeros(())

    def add(self, close_up: CloseUp, landmarks: Floats) -> None:
        shift = (landmarks - close_up.face.landmarks).ravel()
        if np.abs(shift).max() < MAX_SHIFT_PX:
            self._pending.append(np.outer(np.sqrt(close_up.shares), np.r_[close_up.inputs, shift]))
        if len(self._pending) == BATCH:
            self._sum()

    def weights(self) -> Floats:
        self._sum()
        # The last input is a constant, so its own product counts the examples.
        if not self._products.ndim or not self._products[:, -POINTS - 1, -POINTS - 1].all():
            raise InputError("landmark_regression needs clean photos of both frontal and turned faces")
        inputs, shifts = np.split(self._products[:, :-POINTS], [-POINTS], axis=2)
        weights = np.linalg.solve(inputs + np.diag(_penalties(inputs.sum(axis=0))), shifts)
        return weights.transpose(0, 2, 1).astype(np.float32)

    def _sum(self) -> None:
        if self._pending:
            rows, self._pending = np.stack(self._pending, axis=1), []
            self._products = self._products + np.stack([part.T @ part for part in rows])


def _penalties(products: Floats) -> Floats:
    """By each input's variance, but more for a feature that barely varies, and less for YuNet's points."""
    means = products / products[-1, -1]
    spread = np.sqrt(np.maximum(means.diagonal() - means[-1] ** 2, 0))
    features, points = np.split(spread, [-POINTS - 1])
    return RIDGE * np.concatenate([features + 0.3 * features.mean(), points / 10]) ** 2
