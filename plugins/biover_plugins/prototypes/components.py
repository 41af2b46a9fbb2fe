"""Principal components, and their storage as pictures."""

import cv2
import numpy as np
from numpy.typing import NDArray

from biover import Floats, State


def principal_components(rows: Floats, count: int, weight: Floats) -> Floats:
    """The leading components of centred arrays, each one standard deviation long."""
    flat = (rows * np.sqrt(weight)).reshape(len(rows), -1)
    variances, mixes = np.linalg.eigh((flat @ flat.T).astype(np.float64))
    leading = mixes[:, ::-1][:, : min(count, int((variances > 1e-6 * variances[-1]).sum()))]
    # LAPACK may pick either sign, and seeds would change faces.
    leading = leading * np.copysign(1, leading[0])
    return np.tensordot((leading.T / np.sqrt(len(rows))).astype(np.float32), rows, 1)


def combine(coordinates: Floats, components: Floats) -> Floats:
    return np.tensordot(coordinates.astype(np.float32), components, 1)


class Projector:
    """Finds the coordinates that best explain an array where `weight` trusts it."""

    def __init__(self, components: Floats, weight: Floats, noise: float = 0.0) -> None:
        weighted = (components * weight).reshape(len(components), -1)
        gram = weighted @ components.reshape(len(components), -1).T
        self.rows = np.linalg.inv(gram + (noise + 1e-6) * np.eye(len(gram))).astype(np.float32) @ weighted

    def __call__(self, array: Floats) -> Floats:
        return self.rows @ array.ravel()


def pack(name: str, texture: Floats, quality: int = 92) -> dict[str, NDArray[np.generic]]:
    """A texture as WebP, which is a twentieth of the size and decodes to the same bytes everywhere."""
    step = max(float(np.abs(texture).max()), 1e-6) / 127
    levels = np.round(texture / step + 128).astype(np.uint8)
    data = cv2.imencode(".webp", levels[..., ::-1], [cv2.IMWRITE_WEBP_QUALITY, quality])[1]
    return {f"{name}.webp": np.asarray(data), f"{name}.step": np.array([step], np.float32)}


def unpack(name: str, state: State, channels: int = 3) -> Floats:
    levels = np.asarray(cv2.imdecode(state[f"{name}.webp"], cv2.IMREAD_COLOR_RGB))[..., :channels]
    return (levels.astype(np.float32) - 128) * state[f"{name}.step"][0]
