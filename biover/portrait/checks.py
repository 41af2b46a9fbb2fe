"""A portrait against the limits for passport photos, and against the least that can be enrolled."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from biover.errors import AcquisitionError
from biover.faces import Box, Condition, Detection, Image

MOST_ROLL = 8  # degrees

# A smaller or more blurred reference starts to resemble any stranger in a poor probe.
LEAST_SIZE = 36  # px, forehead to chin
LEAST_SHARPNESS = 0.3
LEAST_CONTRAST = 12  # grey levels

# The head is sized from the eyes, so that hair or a head covering changes nothing.
_HEAD_WIDTH = 2.2  # eye distances
_PAGE = 20  # percent; a narrower head is in a print on a page, whose edges are unknown
_TOO_DARK, _TOO_BRIGHT = 32, 245


@dataclass(frozen=True)
class Check:
    """One measure of a portrait against its passport limit. As text, it is one line of a table."""

    name: str
    value: float
    unit: str
    limit: str  # in words, such as "at least 90 px"
    passed: bool

    def __str__(self) -> str:
        measured = f"{self.value:g} {self.unit}".replace(" %", "%")
        return f"{'ok' if self.passed else 'warning':9}{self.name:14}{measured:14}{self.limit}"


def check_portrait(
    image: Image, detection: Detection, condition: Condition, roll: float, width: int
) -> tuple[Check, ...]:
    """`width` is the whole picture's. Raises `AcquisitionError` for a portrait too poor to enrol.

    Pitch is not checked: by five landmarks, a head that looks 30 degrees down would pass as level.
    """
    grey = inner_face(image, detection)
    _require_usable(condition, grey)
    eyes = math.dist(*detection.landmarks[:2])
    sharpness = round(condition.sharpness, 2)
    clipped = round(100 * float(np.mean((grey < _TOO_DARK) | (grey > _TOO_BRIGHT))))
    head = round(100 * _HEAD_WIDTH * eyes / width)
    checks = (
        Check("eye distance", round(eyes), "px", "at least 90 px", round(eyes) >= 90),
        _angle("yaw", condition.yaw, 5),
        _angle("roll", roll, MOST_ROLL),
        Check("sharpness", sharpness, "", "at least 0.7", sharpness >= 0.7),
        Check("exposure", clipped, "%", "at most 25% of the face too dark or bright", clipped <= 25),
        Check("head size", head, "%", "50 to 75% of the width", 50 <= head <= 75),
    )
    unmeasured = {"yaw"} if np.isnan(detection.landmarks).any() else set()  # from the eyes alone
    unmeasured |= {"head size"} if head < _PAGE else set()
    return tuple(check for check in checks if check.name not in unmeasured)


def inner_face(image: Image, detection: Detection) -> Image:
    """A grey sample of the face from the brows to the mouth, without hair or background."""
    (x, y), height = detection.landmarks[:2].mean(axis=0), detection.box.height
    rows, columns = Box(x - 0.25 * height, y - 0.1 * height, 0.5 * height, 0.55 * height).window(
        *image.shape[1::-1]
    )
    step = max(int(height / 128), 1)
    sample = image[rows, columns][::step, ::step]
    return np.asarray(cv2.cvtColor(sample, cv2.COLOR_RGB2GRAY)) if sample.size else np.zeros((1, 1), np.uint8)


def _angle(name: str, degrees: float, most: int) -> Check:
    return Check(name, round(degrees), "degrees", f"within {most} degrees", abs(round(degrees)) <= most)


def _require_usable(condition: Condition, grey: Image) -> None:
    darkest, brightest = np.percentile(grey, (1, 99))
    if condition.size < LEAST_SIZE:
        fault = f"is {int(condition.size)} px high, under the {LEAST_SIZE} needed; scan it at 300 dpi or more"
    elif brightest - darkest < LEAST_CONTRAST:
        fault = "is too dark or washed out to tell from strangers; use a better lit photo"
    elif condition.sharpness < LEAST_SHARPNESS:
        fault = "is too blurred to tell from strangers; use a sharper photo or scan"
    else:
        return
    raise AcquisitionError(f"the face in the reference {fault}")
