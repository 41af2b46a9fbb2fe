"""The measured properties, each changed by a warp of its own part of the face."""

import numpy as np

from biover import Floats
from biover_plugins.prototypes import landmarks as marks
from biover_plugins.prototypes.canvas import EYES, nodes
from biover_plugins.prototypes.controls.regions import ramp
from biover_plugins.prototypes.operators import moved

#: How far each end of a control lies from the mean face, as a share of the mean face's measure.
REACH = {
    "face_width": 0.11,
    "jaw": 0.08,
    "eyebrow_separation": 0.36,
    "eye_opening": 0.28,
    "nose_length": 0.13,
    "nose_to_mouth": 0.24,
    "mouth_width": 0.16,
}


class Proportions:
    def __init__(self, points: Floats) -> None:
        self._points, self._mean = points, sizes(points)
        warps = _warps(points)
        self._warps = np.array([warps[name] for name in REACH], np.float32)
        self._effects = np.transpose([self._levels(warp) for warp in self._warps])

    def levels(self, shape: Floats) -> dict[str, float]:
        return dict(zip(REACH, self._levels(shape).tolist(), strict=True))

    def fitted(self, shape: Floats, levels: dict[str, float]) -> Floats:
        """The shape with all the levels. A warp may touch a second measure, so they are solved together."""
        wanted = np.array([levels[name] for name in REACH])
        for _ in range(3):  # the measures are not quite linear
            amounts = np.linalg.solve(self._effects, wanted - self._levels(shape))
            shape = shape + np.tensordot(amounts.astype(np.float32), self._warps, 1)
        return shape

    def _levels(self, shape: Floats) -> Floats:
        return (sizes(moved(self._points, shape)) / self._mean - 1) / list(REACH.values())


def sizes(points: Floats) -> Floats:
    """The jaw is relative to the face's width, so that a wider face keeps its outline."""
    measures = {name: marks.measure(name, points) for name in REACH}
    measures["jaw"] /= measures["face_width"]
    return np.array(list(measures.values()))


def _warps(points: Floats) -> dict[str, Floats]:
    """Each moves its points by about a pixel, and fades out before it reaches another feature."""
    x, y = nodes()[..., :1] - np.float32(EYES[0]), nodes()[..., 1:]
    side, out = np.sign(x), np.abs(x)
    pupil, brow, corner, ear = (np.abs(points[index] - (EYES[0], 0)) for index in (0, 76, 87, 116))
    nose, lip, chin = points[[55, 90, 129], 1]
    above_shoulders = 1 - ramp(y, chin - 10, chin + 50)
    lower_face = above_shoulders * (1 - ramp(out, 35, ear[0]) * (1 - ramp(y, nose, chin - 20)))
    head = above_shoulders * (1 - ramp(out, ear[0], ear[0] + 60))
    across = {
        "face_width": side * (0.15 * ramp(out, 0, 45) + ramp(out, 30, 88)) * head * ramp(y, -60, pupil[1]),
        "jaw": side * ramp(out, 0, 75) * _band(y, pupil[1] + 10, chin - 5, chin - 5, chin + 70),
        "eyebrow_separation": side
        * ramp(out, -4, brow[0])
        * (1 - ramp(out, brow[0], 70))
        * _band(y, brow[1] - 45, brow[1] - 12, brow[1], pupil[1] - 2),
        "mouth_width": x
        / corner[0]
        * (1 - ramp(out, corner[0] - 4, corner[0] + 32))
        * _band(y, nose, lip + 2, lip + 18, chin - 10),
    }
    lids = np.clip((y - pupil[1]) / 6, -1, 0.7) * _band(
        y, brow[1] - 8, pupil[1] - 7, pupil[1] + 6, pupil[1] + 26
    )
    down = {
        "eye_opening": lids * (1 - ramp(np.abs(out - pupil[0]), 8, 26)),
        "nose_length": ramp(y, pupil[1] + 4, nose - 8) * lower_face,
        "nose_to_mouth": ramp(y, nose - 2, lip) * lower_face,
    }
    return {name: warp * (1, 0) for name, warp in across.items()} | {
        name: warp * (0, 1) for name, warp in down.items()
    }


def _band(values: Floats, start: float, full: float, fading: float, end: float) -> Floats:
    return ramp(values, start, full) * (1 - ramp(values, fading, end))
