"""Where each part of a turned face lay in the frontal one, so that a source block can follow it."""

import cv2
import numpy as np

from biover import Floats

_WORKING_SIDE = 48
_REACH_X, _REACH_Y = 16, 2  # pixels at the working side
_WINDOW, _SMOOTHING, _SELECTIVITY = 2.5, 3.0, 60.0


def estimate_motion(sources: Floats, targets: Floats) -> Floats:
    """For each target pixel, the (x, y) offset of the source pixel that tells most about it.

    It correlates across people, not across the picture, so it finds what carries identity.
    """
    a, b = _deviations(sources), _deviations(targets)
    padded = np.pad(a, ((0, 0), (_REACH_Y, _REACH_Y), (_REACH_X, _REACH_X)))
    offsets = np.mgrid[: 2 * _REACH_X + 1, : 2 * _REACH_Y + 1].reshape(2, -1).T
    products = [
        np.einsum("nyx,nyx->yx", padded[:, y:, x:][:, : len(b[0]), : len(b[0])], b) for x, y in offsets
    ]
    agreement = np.stack([_blur(product / len(b), _WINDOW) for product in products], axis=-1)
    peak = agreement.max(axis=-1, keepdims=True)
    votes = np.exp(_SELECTIVITY * (agreement - peak))
    motion = votes @ (offsets - (_REACH_X, _REACH_Y)) / votes.sum(axis=-1, keepdims=True)
    # Where nothing agrees, as on a side that the source hides, the neighbours decide.
    trust = np.maximum(peak, 1e-2) ** 2
    motion = _blur(motion * trust, _SMOOTHING) / _blur(trust, _SMOOTHING)[..., None]
    side = sources.shape[-1]
    return np.asarray(cv2.resize(motion * side / _WORKING_SIDE, (side, side)), np.float32)


def move(face: Floats, motion: Floats) -> Floats:
    """The face as (channels, side, side), with each pixel fetched from its offset."""
    rows, columns = np.indices(motion.shape[:2], np.float32)
    x, y = columns + motion[..., 0], rows + motion[..., 1]
    return np.stack([cv2.remap(one, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE) for one in face])


def _deviations(faces: Floats) -> Floats:
    """How each face's fine structure differs from the mean's, in standard deviations."""
    small = [cv2.resize(face, (_WORKING_SIDE, _WORKING_SIDE), interpolation=cv2.INTER_AREA) for face in faces]
    fine = np.stack([face - _blur(face, 3) for face in small])
    return (fine - fine.mean(axis=0)) / (fine.std(axis=0) + 1)


def _blur(image: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma))
