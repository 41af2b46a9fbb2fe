"""What the classifier sees of a face. It is placed by the eyes alone, which every detector and user gives."""

import cv2
import numpy as np

from biover import Floats, Image
from biover.toolkit import histograms, similarity, warp

#: The classifier's classes, in order.
CLASSES = ("usable", "no_face", "profile", "eyes_hidden", "mouth_hidden", "pixelated", "degraded")

SIDE = 96  # px; gradients are counted at half this
EYES = np.array([[30.0, 32.0], [65.0, 32.0]])


def describe(image: Image, eyes: Floats) -> Floats:
    patch = warp(image, similarity(eyes, EYES), SIDE)
    grey = np.asarray(cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY), np.float32)
    low, high = np.percentile(grey[24:84:2, 20:76:2], (2, 98))
    # Exposure and skin tone are divided out, so that neither is a reason to refuse.
    levels = (grey - low) / (high - low + 8)
    halved = cv2.resize(128 * levels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    gradients = histograms(np.asarray(halved, np.float32)[None]).ravel()
    return np.concatenate([gradients, _colours(patch), _texture(levels)], dtype=np.float32)


def _colours(patch: Image) -> Floats:
    """Each cell's lightness and hue, against the rest of the face."""
    cells = np.log(np.asarray(cv2.resize(patch, (12, 12), interpolation=cv2.INTER_AREA), np.float32) + 8)
    cells -= np.median(cells[2:10, 3:9], axis=(0, 1))
    lightness = cells.mean(axis=2)
    return np.tanh([lightness, 3 * (cells[..., 0] - lightness), 3 * (cells[..., 2] - lightness)]).ravel() / 2


def _texture(levels: Floats) -> Floats:
    """How grey levels and steps are spread. A drawing, a copy or a mosaic has flat areas and hard edges."""
    inner = levels[20:88, 18:78]
    across, down = np.abs(np.diff(inner, axis=1)), np.abs(np.diff(inner, axis=0))
    tones = np.bincount((inner.clip(0, 0.999) * 16).astype(int).ravel(), minlength=16) / inner.size
    steps = (
        np.bincount(np.log2(across + 2**-9).clip(-9, 0).astype(int).ravel() + 9, minlength=10) / across.size
    )
    rows_and_columns = [np.sort(profile)[::4] for profile in (across.mean(axis=0), down.mean(axis=1))]
    return np.concatenate(
        [2 * np.sqrt(tones), 2 * np.sqrt(steps), 2 * np.sqrt(np.concatenate(rows_and_columns))]
    )
