"""Recorders store half the width or half the height, and say nothing of it.

The faces' proportions decide whether a picture of such a size is squeezed. A score never does, or a stranger
would get two tries.
"""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from biover import Detection, Frame, Framing, Image, Steps
from biover.toolkit import Reframed, complete

#: The stored sizes, by the shape that they stand for.
_SQUEEZED = {
    16 / 9: [
        *[(960, 1080), (944, 1080), (1280, 1080), (1440, 1080)],  # 1080N, and HDV
        *[(640, 720), (1280, 1440), (1344, 1520), (1920, 2160)],  # 720N, 4M-N and 4K-N
    ],
    4 / 3: [
        *[(704, 288), (704, 240), (720, 288), (720, 240), (640, 240)],  # 2CIF
        *[(352, 576), (352, 480), (360, 576), (360, 480)],  # half D1
        *[(960, 480), (1280, 1944), (1296, 1944), (1024, 1536)],
    ],
}  # fmt: skip
SHAPES = {size: shape for shape, sizes in _SQUEEZED.items() for size in sizes}
#: Sizes that ordinary pictures have too. They are left alone unless the faces say otherwise.
AMBIGUOUS = {(1440, 1080), (1024, 1536), (1296, 1944), (360, 480), (960, 480), (640, 240), (1280, 1080)}

NATURAL = 0.93  # a frontal face's eye distance, over the drop from its eyes to its mouth
NOSE_DEPTH = 0.5  # in that drop
PRIOR, SETTLED, MAX_FRAMES = 0.1, 0.8, 8  # evidence, in natural logarithms of the proportion


class Squeeze:
    """The evidence on one file."""

    def __init__(self) -> None:
        self._evidence, self._frames = 0.0, 0

    def framing(self, frame: Frame, steps: Steps) -> Framing:
        """This frame's faces are weighed too, until the matter is settled."""
        size = frame.width, frame.height
        if frame.shape_known or size not in SHAPES:
            return Framing()
        restored = Framing(round(SHAPES[size] * frame.height / frame.width, 3))
        if abs(self._evidence) < SETTLED and self._frames < MAX_FRAMES:
            self._weigh(steps, frame.pixels(), Reframed(frame, restored).pixels())
        prior = -PRIOR if size in AMBIGUOUS else PRIOR
        return restored if self._evidence + prior > 0 else Framing()

    def _weigh(self, steps: Steps, as_stored: Image, restored: Image) -> None:
        """A close-up draws landmarks towards a usual face's, and a sweep's are rough, so both count."""
        detected = steps.detect(as_stored), steps.detect(restored)
        if any(detected):
            swept = steps.sweep(as_stored), steps.sweep(restored)
            self._frames += 1
            self._evidence += fmean(_misfit(first) - _misfit(second) for first, second in (detected, swept))


def _misfit(faces: Sequence[Detection]) -> float:
    """How far the largest face is from a human's proportions. No face at all counts as far."""
    if not faces:
        return math.log(2)
    left, right, nose, *corners = complete(faces[0].landmarks) @ np.array([1, 1j])
    eyes = (left + right) / 2
    down = sum(corners) / 2 - eyes
    width, aside = (abs((offset / down).imag) for offset in (right - left, nose - eyes))
    # A turn brings the eyes together and moves the nose aside, so the two together measure the width.
    return abs(math.log(math.hypot(width / NATURAL, aside / NOSE_DEPTH) + 1e-3))
