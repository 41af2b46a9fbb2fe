"""Studio faces made to look as if they were met outside it, so that a few people teach a regressor enough."""

from typing import NamedTuple

import cv2
import numpy as np

from biover import Floats, Image
from biover.toolkit import MIRRORED
from biover_plugins.classical.frames import Points, Pyramid, frames_of

SIDE, UNIT = 112, 20
CENTRE = (SIDE - 1) / 2 * (1 + 1j)


class Scene(NamedTuple):
    picture: Image
    landmarks: Points


class Head(NamedTuple):
    """An upright head in a square of `SIDE`."""

    picture: Image
    landmarks: Points
    figure: Floats  # 0 on a plain backdrop, and 1 elsewhere

    @classmethod
    def cut(cls, grey: Image, landmarks: Points) -> "Head":
        frame = frames_of(landmarks)
        picture = Pyramid(grey).cut(frame, SIDE / UNIT, SIDE)
        return cls(picture, CENTRE + UNIT * (landmarks - frame[0]) / frame[1], _figure(picture))


def _figure(picture: Image) -> Floats:
    flooded, flags = np.zeros((SIDE + 2, SIDE + 2), np.uint8), 4 | cv2.FLOODFILL_MASK_ONLY
    for seed in ((0, SIDE // 3), (SIDE - 1, SIDE // 3)):
        cv2.floodFill(picture, flooded, seed, 0, 2, 2, flags)
    # The pixels on the outline are part backdrop, and would leave a halo.
    return 1 - cv2.dilate(flooded[1:-1, 1:-1], np.ones((3, 3), np.uint8)).astype(np.float32)


class Scenes:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.backdrop = self._dead_leaves(1024)
        self.noise = rng.standard_normal((1024, 1024), np.float32)

    def clutter(self) -> Image:
        zoom = self.rng.uniform(0.4, 1.5)
        return np.asarray(cv2.resize(self._piece(self.backdrop, round(SIDE * zoom)), (SIDE, SIDE)))

    def faceless(self) -> Image:
        """Clutter with the curved and rough shapes of nature."""
        bend, knots = self.rng.uniform(0, 5), self.rng.integers(6, 30)
        y, x = (axis + bend * self._field(knots) for axis in np.indices((SIDE, SIDE), np.float32))
        bent = cv2.remap(self.clutter(), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        return self.photograph(np.asarray(bent))

    def vary(self, original: Head, mirror: bool) -> Scene:
        """Another shape, background, light and camera."""
        head, landmarks, figure = original
        if self.rng.random() < 0.75:
            faded = cv2.convertScaleAbs(
                self.clutter(), None, self.rng.random() ** 2, self.rng.uniform(0, 12) ** 2
            )
            head = np.asarray(cv2.blendLinear(head, faded, figure, 1 - figure))
        if mirror:
            head, landmarks = head[:, ::-1], SIDE - 1 - landmarks[MIRRORED].conj()
        head, landmarks = self._stretch(head, landmarks)
        if self.rng.random() < 0.5:
            head = self._surround(head, landmarks)
        if self.rng.random() < 0.4:
            # A tight crop: past its edge, a window sees the last pixels repeated.
            top, bottom, left, right = np.rint(SIDE / 2 - UNIT * self.rng.uniform(1.0, 1.9, 4)).astype(int)
            inner = head[top : SIDE - bottom, left : SIDE - right]
            head = np.asarray(cv2.copyMakeBorder(inner, top, bottom, left, right, cv2.BORDER_REPLICATE))
        return Scene(self.photograph(head), landmarks)

    def photograph(self, scene: Image) -> Image:
        rng = self.rng
        shade = self._field(rng.integers(3, 14)) * rng.uniform(0, 0.35)
        picture = cv2.exp(cv2.log((scene + np.float32(1)) / 256) * rng.uniform(0.6, 1.6) + shade)
        picture *= rng.uniform(60, 190) / picture[40:72, 40:72].mean()
        side = round(SIDE * min(rng.uniform(0.3, 1.5), 1))
        small = cv2.resize(
            cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.2, 0.7) * SIDE / side), (side, side)
        )
        small = small + self._piece(self.noise, side) * rng.uniform(0, 5)
        return np.clip(cv2.resize(small, (SIDE, SIDE)), 0, 255).astype(np.uint8)

    def _stretch(self, head: Image, landmarks: Points) -> tuple[Image, Points]:
        linear = np.array([[np.exp(self.rng.normal(0, 0.07)), self.rng.normal(0, 0.04)], [0, 1]])
        matrix = np.column_stack([linear, CENTRE.real * (1 - linear.sum(axis=1))])
        moved = (1, 1j) @ matrix @ np.array([landmarks.real, landmarks.imag, np.ones(5)])
        return np.asarray(cv2.warpAffine(head, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)), moved

    def _surround(self, head: Image, landmarks: Points) -> Image:
        """Clutter in place of all but the face, and over a part of that."""
        rng, mask = self.rng, np.zeros((SIDE, SIDE), np.float32)
        turn = (landmarks[2] - CENTRE).real / UNIT
        axes = UNIT * np.array([1 - 0.5 * abs(turn), 1.2]) * rng.uniform(0.95, 1.5, 2)
        cv2.ellipse(mask, ((CENTRE.real - 0.6 * UNIT * turn, CENTRE.imag), (2 * axes).tolist(), 0), 1, -1)
        if rng.random() < 0.3:
            centre, size = CENTRE.real + UNIT * rng.normal(0, 0.7, 2), UNIT * rng.uniform(0.2, 1, 2)
            cv2.ellipse(mask, (centre.tolist(), size.tolist(), rng.uniform(0, 180)), 0, -1)
        soft = cv2.blur(mask, (5, 5))
        return np.asarray(cv2.blendLinear(head, self.clutter(), soft, 1 - soft))

    def _field(self, knots: np.integer) -> Floats:
        return np.asarray(
            cv2.resize(self._piece(self.noise, int(knots)), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
        )

    def _piece(self, sheet: Image | Floats, side: int) -> Floats:
        top, left = self.rng.integers(len(sheet) - side, size=2)
        return np.asarray(sheet[top : top + side, left : left + side])

    def _dead_leaves(self, side: int) -> Image:
        """Overlapping shapes of every size, whose statistics are close to those of real scenes."""
        rng, sheet = self.rng, np.full((side, side), 128, np.uint8)
        for size in np.sort(6 / rng.uniform(0.001, 1, 5000) ** 0.55)[::-1]:
            box = rng.uniform(0, side, 2).tolist(), (size * np.exp(rng.normal(0, 0.7, 2))).tolist()
            shade, angle = int(rng.integers(256)), rng.choice([0, rng.uniform(0, 180)])
            if rng.random() < 0.6:
                cv2.ellipse(sheet, (*box, angle), shade, -1, cv2.LINE_AA)
            else:
                cv2.fillConvexPoly(sheet, cv2.boxPoints((*box, angle)).astype(np.int32), shade, cv2.LINE_AA)
        for _ in range(60):
            words = bytes(rng.integers(48, 91, 16).tolist()).decode()
            place, scale = rng.integers(side, size=2).tolist(), rng.uniform(0.3, 1.5)
            cv2.putText(sheet, words, place, cv2.FONT_HERSHEY_SIMPLEX, scale, int(rng.integers(256)))
        return sheet
