"""Poorer copies of a labelled face, as a network is shown them."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from biover import ALTERATIONS, FaceCrop, Image, alter, read_image, simulate_probe
from biover.toolkit import FRONTAL, limited, similarity, warp, with_margin

#: Night and interlacing are left out, to show whether what is learnt carries over.
DAMAGE_SHARES = {"h264": 0.15, "motion": 0.15}
#: Nobody could be verified through these, so they teach nothing.
HOPELESS = ("negative", "sketch", "cartoon", "eye_bar", "pixelation", "distortion")
KINDS = [kind for kind in ALTERATIONS if kind not in HOPELESS]


def altered(crop: FaceCrop, rng: Generator) -> FaceCrop:
    return FaceCrop(alter(crop.image, crop.detection, KINDS[rng.integers(len(KINDS))], rng), crop.detection)


def on_cctv(crop: FaceCrop, heights: tuple[float, float], rng: Generator) -> FaceCrop:
    small = limited(crop, math.exp(rng.uniform(*np.log(heights))))
    height = small.detection.box.height
    damage = [name for name, share in DAMAGE_SHARES.items() if rng.random() < share]
    image = read_image(simulate_probe(small.image, height, height, rng, damage))
    margin = (len(image) - len(small.image)) // 2
    return FaceCrop(image, small.detection.moved(1, margin, margin))


def relit(image: Image, rng: Generator) -> Image:
    """Another exposure, white balance and direction of light, and sometimes no colour."""
    levels = np.linspace(0, 1, 256)[:, None] ** math.exp(rng.normal(0, 0.2))
    gains = np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.05, 3))
    toned = cv2.LUT(image, (255 * levels * gains).clip(0, 255).astype(np.uint8)[:, None])
    if rng.random() < 0.08:
        toned = cv2.cvtColor(cv2.cvtColor(toned, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    shading = cv2.resize(np.exp(rng.normal(0, 0.15, (2, 3, 1))).repeat(3, 2), image.shape[1::-1])
    return np.asarray(cv2.multiply(toned, shading, dtype=cv2.CV_8U))


def roughly_aligned(crop: FaceCrop, side: int, rng: Generator) -> Image:
    """Aligned on landmarks that stray as a detector's do, which is the further, the smaller the face."""
    height = crop.detection.box.height
    stray = 0.012 * height + 0.5
    landmarks = crop.detection.landmarks + rng.normal(0, stray, (5, 2)) + rng.normal(0, stray / 3, 2)
    image, margin = crop.image, round(height / 4) * (rng.random() < 0.5)
    # Without a margin, a tight crop has the aligner's black border, as a tightly cropped probe does.
    matrix = similarity(landmarks + margin, FRONTAL * side / 112)
    return warp(with_margin(image, margin) if margin else image, matrix, side, border=cv2.BORDER_CONSTANT)
