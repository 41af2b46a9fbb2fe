"""The data that moves between stages. Images are RGB uint8, and points are (x, y) pixel centres."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from biover.errors import InputError

Image: TypeAlias = NDArray[np.uint8]
Floats: TypeAlias = NDArray[np.floating[Any]]
#: Named numbers that a stage attaches to a face, such as a quality or an occlusion.
Measures: TypeAlias = Mapping[str, float]

#: The five landmarks, in order. Left and right are the picture's, not the person's.
LANDMARKS = ("left_eye", "right_eye", "nose", "left_mouth", "right_mouth")


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def contains(self, x: float, y: float) -> bool:
        return self.x <= x <= self.x + self.width and self.y <= y <= self.y + self.height

    def grown(self, factor: float) -> "Box":
        """The square about the same centre whose side is `factor` times the longer side."""
        (x, y), side = self.centre, factor * max(self.width, self.height)
        return Box(x - side / 2, y - side / 2, side, side)

    def window(self, width: int, height: int) -> tuple[slice, slice]:
        """The rows and columns that the box covers in a picture of that size."""
        left, right = (min(max(round(x), 0), width) for x in (self.x, self.x + self.width))
        top, bottom = (min(max(round(y), 0), height) for y in (self.y, self.y + self.height))
        return slice(top, bottom), slice(left, right)

    def clipped(self, width: int, height: int) -> "Box":
        """The whole pixels of `window`, as a box."""
        rows, columns = self.window(width, height)
        return Box(columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)

    def overlap(self, other: "Box") -> float:
        """Intersection over union."""
        width = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        shared = max(width, 0) * max(height, 0)
        return shared / (self.width * self.height + other.width * other.height - shared)


@dataclass(frozen=True, slots=True)
class Condition:
    """How a face was captured: measured for a real one, intended for a synthetic view."""

    yaw: float  # degrees; positive when the nose points to the picture's right
    pitch: float  # degrees; negative when the person looks down
    size: float  # forehead to chin, in pixels of the source picture
    sharpness: float  # from 0 (featureless) to 1 (crisp at the aligned size)
    frames: int = 1  # how many frames were fused
    measures: Measures = field(default_factory=dict, hash=False)

    def measured(self, measures: Measures) -> "Condition":
        """The same condition, with these measures too."""
        added = {name: float(value) for name, value in measures.items()}
        return replace(self, measures={**self.measures, **added}) if added else self


@dataclass(frozen=True, eq=False)
class Detection:
    """Where a face is. `landmarks` has a row for each of `LANDMARKS`; any but the eyes may be NaN."""

    box: Box
    landmarks: Floats
    confidence: float = 1.0
    measures: Measures = field(default_factory=dict)  # they pass to the aligned face's condition

    @classmethod
    def at(cls, points: ArrayLike) -> Self:
        """A face at known positions: the two eyes, or all five landmarks."""
        given = _points(points)
        landmarks = np.vstack([given, np.full((5 - len(given), 2), np.nan)])
        eyes = landmarks[:2].mean(axis=0)
        # Eye distance shrinks with yaw, and the drop to the mouth does not.
        drop = np.nan_to_num(np.linalg.norm(landmarks[3:].mean(axis=0) - eyes))
        height = float(max(2.9 * np.linalg.norm(given[1] - given[0]), 2.7 * drop))
        if height < 1:
            raise InputError("the two eye positions are the same point")
        x, y = eyes.tolist()
        return cls(Box(x - 0.38 * height, y - 0.4 * height, 0.76 * height, height), landmarks)

    def require_eyes_in(self, picture: str, width: int, height: int) -> None:
        if not all(Box(0, 0, width, height).contains(*eye) for eye in self.landmarks[:2]):
            raise InputError(f"the eye positions lie outside the {picture}, which is {width}x{height} px")

    def moved(self, scale: float = 1.0, x: float = 0.0, y: float = 0.0) -> "Detection":
        """The same face once its picture is resized by `scale` and placed at (x, y) of another."""
        box = Box(
            self.box.x * scale + x, self.box.y * scale + y, self.box.width * scale, self.box.height * scale
        )
        return Detection(box, (self.landmarks + 0.5) * scale - 0.5 + (x, y), self.confidence, self.measures)


def _points(points: ArrayLike) -> Floats:
    with suppress(ValueError, TypeError):
        given = np.asarray(points, dtype=np.float64)
        if given.shape in ((2, 2), (5, 2)) and np.isfinite(given[:2]).all() and not np.isinf(given).any():
            return given
    raise InputError("eye positions must be two (x, y) points, or the five landmarks")


@dataclass(frozen=True, eq=False)
class Face:
    """An aligned face, with its five landmarks in the aligned image."""

    image: Image
    landmarks: Floats
    condition: Condition
    view: str = ""  # how a synthetic view was made, such as "yaw+40"; empty for a real face

    def measured(self, measures: Measures) -> "Face":
        """The same face, with these measures in its condition."""
        return replace(self, condition=self.condition.measured(measures)) if measures else self


@dataclass(frozen=True, eq=False)
class FaceCrop:
    """A face with its surroundings, in the source's own pixels."""

    image: Image
    detection: Detection  # in `image`
    time: float | None = None  # seconds into the clip; None for a still

    @classmethod
    def around(cls, picture: Image, detection: Detection, context: float) -> Self:
        """A copy of the square of `context` face heights, so that the whole picture can be freed."""
        rows, columns = detection.box.grown(context).window(*picture.shape[1::-1])
        return cls(picture[rows, columns].copy(), detection.moved(1, -columns.start, -rows.start))


@dataclass(frozen=True, eq=False)
class Features:
    """One person's feature vectors: a row for each view of a reference, or each frame of a probe."""

    vectors: NDArray[np.float32]
    conditions: tuple[Condition, ...]
    views: tuple[str, ...]

    @classmethod
    def of(cls, faces: Sequence[Face], vectors: NDArray[np.float32]) -> Self:
        return cls(vectors, tuple(face.condition for face in faces), tuple(face.view for face in faces))

    @classmethod
    def concatenate(cls, parts: Sequence["Features"]) -> Self:
        return cls(
            np.concatenate([part.vectors for part in parts]),
            tuple(condition for part in parts for condition in part.conditions),
            tuple(view for part in parts for view in part.views),
        )

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: Iterable[int]) -> "Features":
        rows = list(rows)
        return Features(
            self.vectors[rows], tuple(self.conditions[i] for i in rows), tuple(self.views[i] for i in rows)
        )

    def measured(self, measures: Measures) -> "Features":
        """The same features, with these measures in every row's condition."""
        return replace(self, conditions=tuple(condition.measured(measures) for condition in self.conditions))

    @property
    def condition(self) -> Condition:
        """Of all the frames together: that of the frame of median yaw, with the count and mean measures."""
        by_yaw = sorted(self.conditions, key=lambda condition: abs(condition.yaw))
        typical = by_yaw[(len(self) - 1) // 2]
        means = {name: self._mean_measure(name) for name in typical.measures}
        return Condition(typical.yaw, typical.pitch, typical.size, typical.sharpness, len(self), means)

    def _mean_measure(self, name: str) -> float:
        return fmean(condition.measures[name] for condition in self.conditions if name in condition.measures)
