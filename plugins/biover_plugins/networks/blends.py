"""Made-up people, each blended of two real ones. With real ones alone, a long run learns them by heart."""

import functools
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from biover import FaceCrop, System, progress
from biover.toolkit import limited, map_threads, similarity
from biover_plugins.networks.labels import Label, labelled

HEIGHT = 64  # px, of a blend's face as it is kept
NEIGHBOURS = 0.04  # the share of the faces, next to one in yaw, from which its partner is drawn
PATCHES, CONTRAST = 5, 2.5  # of the mask: its knots along a side, and the deviation of their logits


def blend_labels(teacher: System, labels: Sequence[Label], firsts: Sequence[int]) -> list[Label]:
    """A blend for each index in `firsts`."""
    order = np.argsort([label.face_yaw for label in labels])
    ranks, rng = np.argsort(order), np.random.default_rng(0)
    reach = max(round(NEIGHBOURS * len(labels)), 2)
    partners = order[(ranks[firsts] + rng.integers(-reach, reach + 1, len(firsts))).clip(0, len(labels) - 1)]
    pairs = [(labels[first], labels[second]) for first, second in zip(firsts, partners, strict=True)]
    blends = map_threads(
        functools.partial(_label, teacher), list(zip(pairs, rng.spawn(len(pairs)), strict=True))
    )
    return list(progress(blends, "Blending faces", len(pairs)))


def _label(teacher: System, job: tuple[tuple[Label, Label], Generator]) -> Label:
    (first, second), rng = job
    crop = _blended(first.crop, second.crop, rng)
    (face,) = teacher.pipeline.align(crop.image, [crop.detection])
    return labelled(teacher, face, limited(crop, HEIGHT), [bool(rng.choice(list(first.maps)))])


def _blended(first: FaceCrop, second: FaceCrop, rng: Generator) -> FaceCrop:
    size = first.image.shape[1::-1]
    matrix = similarity(second.detection.landmarks, first.detection.landmarks)
    other = cv2.warpAffine(second.image, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    other = cv2.add(other, tuple(np.subtract(_skin(first), _skin(second))))
    logits = cv2.resize(rng.normal(0, CONTRAST, (PATCHES, PATCHES)).astype(np.float32), size)
    mask = 1 / (1 + np.exp(logits))
    return FaceCrop(np.asarray(cv2.blendLinear(first.image, other, mask, 1 - mask)), first.detection)


def _skin(crop: FaceCrop) -> Sequence[float]:
    return cv2.mean(crop.image[crop.detection.box.grown(0.5).window(*crop.image.shape[1::-1])])
