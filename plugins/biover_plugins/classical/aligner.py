"""An alignment that survives yaw."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from biover import Detection, Face, Image, InputError, Training
from biover.toolkit import MIRRORED, ArrayState, Perceptron, aligned_face, complete, warp
from biover_plugins.classical.frames import WIDE, Points, as_pairs, as_points, frames_of, to_window
from biover_plugins.classical.training import MIN_FACES, fit_pose, labelled

SPAN = 3.0  # the side of the aligned face, in drops from the eyes to the mouth


class EyeMouth(ArrayState):
    """Aligns by the line from the eyes to the mouth, which keeps its length as the head turns.

    It reads the yaw from the pixels, and places any landmark that was not given.
    """

    def __init__(self, size: Annotated[int, Field(ge=16, le=1024)] = 96) -> None:
        self.size = size

    def fit(self, training: Training) -> None:
        """Learn from the rows that give five landmarks and a yaw. With too few, keep what is known."""
        rows = [
            (example, points) for example, points in labelled(training) if example.number("yaw") is not None
        ]
        if len(rows) >= MIN_FACES:
            self.restore(fit_pose(training, rows))
        elif not self.arrays:
            raise InputError(
                f"eye_mouth at this size needs {MIN_FACES} rows with all five landmarks and a yaw, and "
                f"the list has {len(rows)}; add those columns, or keep its default size"
            )

    @functools.cached_property
    def model(self) -> Perceptron:
        return Perceptron(self.arrays)

    def align(self, image: Image, detections: Sequence[Detection]) -> list[Face]:
        return [self._align(image, detection) for detection in detections]

    def _align(self, image: Image, detection: Detection) -> Face:
        given, landmarks = as_points(detection.landmarks), as_points(complete(detection.landmarks))
        for _ in range(3 if np.isnan(given).any() else 1):
            seen, yaw = self._look(image, frames_of(landmarks))
            landmarks = np.where(np.isnan(given), seen, given)
        matrix = to_window(frames_of(landmarks), SPAN, self.size)
        face = aligned_face(image, replace(detection, landmarks=as_pairs(landmarks)), matrix, self.size)
        return replace(face, condition=replace(face.condition, yaw=yaw))

    def _look(self, image: Image, frame: Points) -> tuple[Points, float]:
        """The landmarks and the yaw that the network sees, averaged with those of the mirror image."""
        matrix = to_window(frame, WIDE.span, WIDE.side)
        window = cv2.cvtColor(warp(image, matrix, WIDE.side), cv2.COLOR_RGB2GRAY)
        answers = self.model(WIDE.describe(np.stack([window, window[:, ::-1]])))
        seen, mirrored = as_points(answers[:, :10].reshape(2, 5, 2))
        yaw = np.clip(np.degrees(answers[0, 10] - answers[1, 10]) / 2, -90, 90)
        return frame[0] + frame[1] * (seen - mirrored[MIRRORED].conj()) / 2, float(yaw)
