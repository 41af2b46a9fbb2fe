"""The 189-point face template of Psychomorph and WebMorph (`.tem` files), and what is measured from it."""

from pathlib import Path

import numpy as np

from biover import Floats, InputError
from biover.toolkit import similarity, transform
from biover_plugins.prototypes.canvas import EYE_DISTANCE, EYES, WIDTH

COUNT = 189
FEATURES = list(range(109))  # the eyes, brows, nose and mouth
JAW = [111, *range(125, 134), 114]
HAIRLINE = [109, *range(134, 145), 112]
LEFT_EAR, RIGHT_EAR = list(range(115, 120)), list(range(120, 125))
NECK = [145, 157]

#: The points that steer a warp. The rest lie under the lids, on the line between the lips, or on no edge.
STEERING = sorted(
    {*range(COUNT)} - {2, 3, 5, 6, 7, 9, 10, 11, 13, 14, 15, 17, *range(99, 104), *range(146, 157)}
)

#: For each measured property: its low and high levels, and the pairs of points whose distance it is.
MEASURES = {
    "mouth_width": ("narrow", "wide", [(87, 93)]),
    "nose_length": ("short", "long", [(50, 55), (56, 55)]),
    "nose_to_mouth": ("short", "long", [(55, 96)]),
    "eyebrow_separation": ("narrow", "wide", [(76, 77)]),
    "eye_opening": ("narrow", "wide", [(20, 29), (25, 32)]),
    "face_width": ("narrow", "wide", [(110, 113)]),
    "jaw": ("narrow", "wide", [(126, 132)]),
}


def read_landmarks(path: Path) -> Floats:
    try:
        with path.open(encoding="utf-8-sig") as file:
            count, points = int(file.readline(20)), np.loadtxt(file, max_rows=COUNT)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except ValueError:
        count, points = 0, np.empty(0)
    if count != COUNT or points.shape != (COUNT, 2) or not np.isfinite(points).all():
        raise InputError(f"{path} is not a .tem file of {COUNT} points; mend it or remove it")
    return points


def measure(name: str, points: Floats) -> float:
    return float(np.mean([np.linalg.norm(points[a] - points[b]) for a, b in MEASURES[name][2]]))


def pose(points: Floats, mean: Floats) -> Floats:
    """The turn, scale and shift that lay a face's features and jaw on the mean's."""
    return similarity(points[FEATURES + JAW], mean[FEATURES + JAW])


def mean_layout(faces: list[Floats]) -> Floats:
    """The mean of the faces' points on the canvas, made symmetric so that a mirrored face fits it too."""
    from scipy.optimize import linear_sum_assignment

    pupils = EYES + np.array([[-0.5, 0], [0.5, 0]]) * EYE_DISTANCE
    mean = np.mean([transform(similarity(points[:2], pupils), points) for points in faces], axis=0)
    mean[:, 0] += EYES[0] - mean[FEATURES, 0].mean()
    mirrored = mean * (-1, 1) + (WIDTH - 1, 0)
    _, partners = linear_sum_assignment(np.square(mean[:, None] - mirrored).sum(axis=2))
    return (mean + mirrored[partners]) / 2
