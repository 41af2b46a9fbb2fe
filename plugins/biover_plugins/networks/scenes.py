"""Small scenes of labelled faces among clutter, for a detector to learn from."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from biover import Box, Detection, FaceCrop, Floats, Image
from biover.toolkit import limited, mirror_landmarks, transform
from biover_plugins.networks import views

SIDE = 128
HEIGHTS = 13, 125  # px, of a face
ROLLS = 5, 5, 18  # degrees; a face's roll is drawn with one of these deviations
LONE_SHARE = 0.4  # of the scenes, which are one photo and nothing else
LYING_SHARE = 0.2  # of the faces, which are on their side or upside down, and are not to be found
_SHEET = 1024


class Scenes:
    def __init__(self, crops: Sequence[FaceCrop]) -> None:
        rng = np.random.default_rng(0)
        self._crops, self._sheet = crops, _dead_leaves(rng)
        self._noise = rng.standard_normal((_SHEET, _SHEET, 3), np.float32)

    def draw(self, rng: Generator) -> tuple[Image, list[Detection]]:
        if rng.random() < LONE_SHARE:
            scene, face = self._lone(rng)
            if rng.random() < LYING_SHARE:
                return self._photographed(lying(scene, rng), rng), []
            return self._photographed(scene, rng), [face]
        scene, faces = self._clutter(rng), list[Detection]()
        for _ in range(rng.integers(4)):
            upright = rng.random() > LYING_SHARE
            crop, matrix, face = self._placed(rng, 0 if upright else rng.uniform(75, 285), spread=0.4)
            if not any(face.box.grown(1.3).overlap(other.box) for other in faces):
                scene = _pasted(scene, crop, matrix, rng)
                faces += [face] if upright else []
        return self._photographed(scene, rng), faces

    def _any_crop(self, rng: Generator) -> FaceCrop:
        return self._crops[int(rng.integers(len(self._crops)))]

    def _lone(self, rng: Generator) -> tuple[Image, Detection]:
        crop, matrix, face = self._placed(rng, 0, spread=0.12)
        border = (cv2.BORDER_REPLICATE, cv2.BORDER_CONSTANT)[rng.random() < 0.7]
        colour = crop.image[[0, -1]].mean(axis=(0, 1)) * (rng.random() < 0.6)
        scene = cv2.warpAffine(
            crop.image, matrix, (SIDE, SIDE), borderMode=border, borderValue=colour.tolist()
        )
        return np.asarray(scene, np.uint8), face

    def _placed(self, rng: Generator, roll: float, spread: float) -> tuple[FaceCrop, Floats, Detection]:
        """A face at some size, the transform that puts it in the scene, and where it then lies."""
        crop = self._any_crop(rng)
        if rng.random() < 0.05:
            crop = views.altered(crop, rng)
        height = math.exp(rng.uniform(*np.log(HEIGHTS)))
        crop = limited(crop, height)
        if rng.random() < 0.5:
            crop = _mirrored(crop)
        box, centre = crop.detection.box, SIDE * rng.uniform(0.5 - spread, 0.5 + spread, 2)
        zoom = height / box.height
        angle = roll + rng.normal(0, rng.choice(ROLLS))
        matrix = np.asarray(cv2.getRotationMatrix2D(box.centre, angle, zoom), float)
        matrix[:, 2] += centre - box.centre
        x, y = centre.tolist()
        placed = Box(x - zoom * box.width / 2, y - height / 2, zoom * box.width, height)
        return crop, matrix, Detection(placed, transform(matrix, crop.detection.landmarks))

    def _clutter(self, rng: Generator) -> Image:
        """Shapes and text, or a real photo so cut, enlarged and mirrored that it shows no face."""
        if rng.random() < 0.5:
            source, zoom = self._sheet, 2 ** rng.uniform(-1.3, 1.3)
        else:
            source, zoom = (
                _faceless(self._any_crop(rng), rng),
                2 ** rng.uniform(-1, 2),
            )
        centre = (rng.random(2) * source.shape[1::-1]).tolist()
        matrix = cv2.getRotationMatrix2D(centre, rng.uniform(0, 360) * (rng.random() < 0.5), zoom)
        matrix[:, 2] += SIDE / 2 - np.array(centre)
        scene = cv2.warpAffine(source, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT)
        contrast = min(rng.uniform(0.1, 1.5), 1)
        return np.asarray(cv2.convertScaleAbs(scene, None, contrast, (1 - contrast) * rng.uniform(20, 235)))

    def _photographed(self, scene: Image, rng: Generator) -> Image:
        scene = views.relit(scene, rng)
        if rng.random() < 0.3:
            return scene
        # The sensor may have had fewer pixels, as when a small picture is enlarged to be searched.
        side = round(SIDE * min(rng.uniform(0.5, 1.5), 1))
        blurred = cv2.GaussianBlur(cv2.resize(scene, (side, side)), (0, 0), rng.uniform(0.3, 1))
        top, left = rng.integers(_SHEET - side, size=2)
        grain = self._noise[top : top + side, left : left + side]
        noisy = cv2.addWeighted(blurred, 1, grain, rng.uniform(0, 6), 0, dtype=cv2.CV_8U)
        _, jpeg = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95))])
        return np.asarray(cv2.resize(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)), (SIDE, SIDE)))


def lying(picture: Image, rng: Generator) -> Image:
    return np.rot90(picture, int(rng.integers(1, 4))).copy()


def _mirrored(crop: FaceCrop) -> FaceCrop:
    width, box = crop.image.shape[1], crop.detection.box
    landmarks = mirror_landmarks(crop.detection.landmarks, width)
    return FaceCrop(crop.image[:, ::-1], Detection(box._replace(x=width - box.x - box.width), landmarks))


def _faceless(crop: FaceCrop, rng: Generator) -> Image:
    """The hair above the eyes, the neck and clothes below the mouth, or the side beyond the ear."""
    (left, top), (right, bottom) = crop.detection.landmarks.min(axis=0), crop.detection.landmarks.max(axis=0)
    gap = 0.08 * crop.detection.box.height
    above, below, before, after = (
        max(int(end), 0) for end in (top - gap, bottom + gap, left - gap, right + gap)
    )
    parts = crop.image[:above], crop.image[below:], crop.image[:, :before], crop.image[:, after:]
    part = parts[rng.integers(len(parts))]
    return part if part.size else crop.image[:2]


def _pasted(scene: Image, crop: FaceCrop, matrix: Floats, rng: Generator) -> Image:
    """The whole photo or an oval about the face, with an edge that may be soft."""
    mask, box = np.full(crop.image.shape[:2], rng.random() < 0.4, np.float32), crop.detection.box
    axes = (np.array([box.width, box.height]) * rng.uniform(1, 1.7, 2)).tolist()
    cv2.ellipse(mask, (box.centre, axes, 0), 1, -1)
    softness = 1 + int(rng.uniform(0, 0.15) * box.height)
    placed = cv2.blur(cv2.warpAffine(mask, matrix, (SIDE, SIDE)), (softness, softness))
    photo = cv2.warpAffine(crop.image, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(cv2.blendLinear(photo, scene, placed, 1 - placed))


def _dead_leaves(rng: Generator) -> Image:
    """Overlapping shapes of every size, whose statistics are close to those of real scenes, and text."""
    sheet = np.full((_SHEET, _SHEET, 3), 128, np.uint8)
    for size in np.sort(5 / rng.uniform(0.001, 1, 9000) ** 0.55)[::-1]:
        box = rng.uniform(0, _SHEET, 2).tolist(), (size * np.exp(rng.normal(0, 0.8, 2))).tolist()
        tint = rng.normal((0.1, 0, -0.1), rng.uniform(0, 0.3))
        colour, angle = (rng.uniform(0, 255) * np.exp(tint)).tolist(), rng.choice([0, rng.uniform(0, 180)])
        if rng.random() < 0.5:
            cv2.ellipse(sheet, (*box, angle), colour, -1, cv2.LINE_AA)
        else:
            cv2.fillConvexPoly(sheet, cv2.boxPoints((*box, angle)).astype(np.int32), colour, cv2.LINE_AA)
    for _ in range(80):
        words, place = (
            bytes(rng.integers(48, 123, 16).tolist()).decode(),
            rng.integers(_SHEET, size=2).tolist(),
        )
        cv2.putText(sheet, words, place, 0, rng.uniform(0.3, 1.5), [int(rng.integers(256))] * 3)
    return sheet
