"""A portrait against the limits for passport photos, and against the least that can be enrolled."""

import math

import cv2
import numpy as np

from biover import AcquisitionError, Box, Check, Condition, Detection, Image
from biover_plugins.passport.settings import Settings

MAX_ROLL = 8  # degrees

# The head is sized from the eyes, so that hair or a head covering changes nothing.
_HEAD_WIDTH = 2.2  # eye distances
_PAGE = 20  # percent; a narrower head is in a print on a page, whose edges are unknown
_TOO_DARK, _TOO_BRIGHT = 32, 245


def passport_checks(
    grey: Image, detection: Detection, condition: Condition, roll: float, width: int
) -> tuple[Check, ...]:
    """`grey` is the inner face, and `width` is the whole picture's.

    Pitch is not checked: by five landmarks, a head that looks 30 degrees down would pass as level.
    """
    eyes = math.dist(*detection.landmarks[:2])
    sharpness = round(condition.sharpness, 2)
    clipped = round(100 * float(np.mean((grey < _TOO_DARK) | (grey > _TOO_BRIGHT))))
    head = round(100 * _HEAD_WIDTH * eyes / width)
    checks = (
        Check("eye distance", round(eyes), "px", "at least 90 px", round(eyes) >= 90),
        _angle("yaw", condition.yaw, 5),
        _angle("roll", roll, MAX_ROLL),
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


def require_usable(condition: Condition, grey: Image, limits: Settings) -> None:
    """Raises `AcquisitionError` for a portrait too poor to enrol."""
    darkest, brightest = np.percentile(grey, (1, 99))
    if condition.size < limits.min_size:
        code, size = "reference_too_small", int(condition.size)
        fault = f"is {size} px high, under the {limits.min_size:g} needed; scan it at 300 dpi or more"
    elif brightest - darkest < limits.min_contrast:
        code, fault = (
            "reference_badly_lit",
            "is too dark or washed out to tell from strangers; use a better lit photo",
        )
    elif condition.sharpness < limits.min_sharpness:
        code, fault = (
            "reference_blurred",
            "is too blurred to tell from strangers; use a sharper photo or scan",
        )
    else:
        return
    raise AcquisitionError(f"the face in the reference {fault}", code=code)
