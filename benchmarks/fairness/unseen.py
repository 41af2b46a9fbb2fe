"""Traits and damage that neither the cohort nor the reference check has seen, and nothing was tuned on."""

from collections.abc import Callable

import cv2
import numpy as np
import PIL.Image

from biover import Detection, Image
from biover.simulation.traits import EYES_X, MIDDLE_X, Overlay, oval

Change = Callable[[Image, Detection], Image]


def _painted(draw: Callable[[Overlay], None]) -> Change:
    def change(image: Image, face: Detection) -> Image:
        overlay = Overlay(image, face.landmarks)
        draw(overlay)
        return overlay.image

    return change


def _headphones(overlay: Overlay) -> None:
    overlay.stroke(oval(MIDDLE_X, 50, 50, 58)[20:], (20, 20, 20), 7)
    for x in 8, 104:
        overlay.fill(oval(x, 60, 9, 18), (20, 20, 20))
    overlay.stroke([(104, 72), (90, 96), (68, 99)], (20, 20, 20), 3)


def _flag_paint(overlay: Overlay) -> None:
    for x, colour in (28, (0, 60, 170)), (56, (245, 245, 245)), (84, (210, 20, 40)):
        overlay.fill(oval(x, 68, 14, 46, 5), colour, 0.45)


def _bandage(overlay: Overlay) -> None:
    overlay.stroke([(30, 68), (MIDDLE_X, 62), (82, 68)], (235, 215, 185), 11)


def _thick_brows(overlay: Overlay) -> None:
    for x in EYES_X:
        overlay.fill(oval(x, 41, 14, 4), (25, 18, 12))


def _mesh(overlay: Overlay) -> None:
    for start in range(-140, 140, 16):
        for slope in 1, -1:
            overlay.stroke(
                [(-20, 60 + start - 80 * slope), (140, 60 + start + 80 * slope)], (40, 40, 40), 1.2
            )


def _dithered(image: Image, face: Detection) -> Image:
    return np.asarray(PIL.Image.fromarray(image).convert("1").convert("RGB"))


def _equalised(image: Image, face: Detection) -> Image:
    clahe = cv2.createCLAHE(6, (6, 6))
    return np.dstack([clahe.apply(image[..., channel].copy()) for channel in range(3)]).astype(np.uint8)


def _painting(image: Image, face: Detection) -> Image:
    return np.asarray(cv2.stylization(image, sigma_s=face.box.height / 3, sigma_r=0.4), np.uint8)


def _misregistered(image: Image, face: Detection) -> Image:
    step = round(face.box.height / 35)
    return np.dstack([np.roll(image[..., channel], (channel - 1) * step, axis=1) for channel in range(3)])


def _dropped_lines(image: Image, face: Detection) -> Image:
    rows = np.arange(len(image)) % round(face.box.height / 9) < face.box.height / 60
    return np.where(rows[:, None, None], 255, image).astype(np.uint8)


UNSEEN: dict[str, Change] = {
    "headset": _painted(_headphones),
    "flag_paint": _painted(_flag_paint),
    "bandage": _painted(_bandage),
    "thick_brows": _painted(_thick_brows),
    "wire_mesh": _painted(_mesh),
    "dithering": _dithered,
    "local_equalisation": _equalised,
    "painting": _painting,
    "misregistration": _misregistered,
    "dropped_lines": _dropped_lines,
    "swapped_channels": lambda image, face: image[..., ::-1].copy(),
    "solarisation": lambda image, face: np.where(image > 170, 255 - image, image),
}
