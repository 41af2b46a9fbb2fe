"""What a CCTV camera does to a clean picture."""

import io
from collections.abc import Callable, Collection
from fractions import Fraction

import cv2
import numpy as np
import PIL.Image

from biover.errors import InputError, suggest
from biover.toolkit.warps import with_margin
from biover.types.faces import Floats, Image

MARGIN = 0.5  # on each side, in face heights


def simulate_probe(
    image: Image, face_height: float, size: float, rng: np.random.Generator, damage: Collection[str] = ()
) -> bytes:
    """A JPEG of the picture in which a face that was `face_height` px high is `size` px high.

    `damage` adds any of `DAMAGES`. It leaves the recipe's own draws as they are, so one seed gives a pair of
    probes that differ in that damage alone. A face that is already smaller is not enlarged.
    """
    check_damage(damage)
    blur, gamma, gain, noise = rng.uniform((0.5, 0.75, 0.7, 2), (0.9, 1.35, 1.05, 5))
    cast, quality = rng.uniform(0.92, 1.08, 3), int(rng.integers(45, 81))
    pixels = cv2.GaussianBlur(_shrink(image, face_height, size).astype(np.float32), (0, 0), blur)
    pixels = 255 * (np.maximum(pixels, 0) / 255) ** gamma * gain * cast
    grain, extra = rng.normal(0, noise, pixels.shape), np.random.default_rng(rng.integers(1 << 62))
    for name, harm in _BEFORE_THE_SENSOR.items():
        if name in damage:
            pixels = harm(pixels, size, extra)
    pixels = _night(pixels, grain) if "night" in damage else pixels + grain
    probe = np.clip(np.rint(pixels), 0, 255).astype(np.uint8)
    if "h264" in damage:
        probe = _h264(probe, extra)
    file = io.BytesIO()
    PIL.Image.fromarray(probe).save(file, "JPEG", quality=quality)
    return file.getvalue()


def check_damage(damage: Collection[str]) -> None:
    for name in damage:
        if name not in DAMAGES:
            raise InputError(f"there is no damage called {name!r}; {suggest(name, DAMAGES)}")


def _shrink(image: Image, face_height: float, size: float) -> Image:
    """The picture at the camera's scale, in a margin."""
    scale = min(size / face_height, 1)
    height, width = (max(round(side * scale), 1) for side in image.shape[:2])
    small = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
    return with_margin(np.asarray(small, np.uint8), round(MARGIN * size))


def _shifted(pixels: Floats, x: float, y: float) -> Floats:
    matrix = np.array([[1, 0, x], [0, 1, y]], np.float64)
    return cv2.warpAffine(pixels, matrix, pixels.shape[1::-1], borderMode=cv2.BORDER_REPLICATE).astype(float)


def _motion(pixels: Floats, size: float, rng: np.random.Generator) -> Floats:
    """The face moves 5 to 12% of its height, in any direction, while the shutter is open."""
    length, angle = rng.uniform(0.05, 0.12) * size, rng.uniform(0, np.pi)
    steps = np.linspace(-length / 2, length / 2, 9)
    return np.mean([_shifted(pixels, step * np.cos(angle), step * np.sin(angle)) for step in steps], axis=0)


def _interlace(pixels: Floats, size: float, rng: np.random.Generator) -> Floats:
    """The face moves sideways by 3 to 8% of its height between the two fields."""
    combed = _shifted(pixels, rng.uniform(0.03, 0.08) * size * rng.choice((-1, 1)), 0)
    combed[::2] = pixels[::2]
    return combed


def _night(pixels: Floats, grain: Floats) -> Floats:
    """A sensor with its infrared filter out: grey, led by red, darker, and half as noisy again."""
    grey = 0.7 * pixels @ (0.6, 0.3, 0.1) + 1.5 * grain[..., 0]
    return np.repeat(grey[..., None], 3, axis=2)


def _h264(image: Image, rng: np.random.Generator) -> Image:
    """One key frame at a quantiser of 28 to 36."""
    import av

    encoder = av.CodecContext.create("libx264", "w")
    encoder.height, encoder.width = image.shape[:2]
    encoder.pix_fmt, encoder.time_base, encoder.thread_count = "yuv420p", Fraction(1, 25), 1
    encoder.options = {"qp": str(rng.integers(28, 37)), "x264-params": "ipratio=1"}
    packets = encoder.encode(av.VideoFrame.from_ndarray(image, "rgb24")) + encoder.encode(None)
    decoder = av.CodecContext.create("h264", "r")
    frames = [frame for packet in (*packets, None) for frame in decoder.decode(packet)]
    return np.asarray(frames[0].to_ndarray(format="rgb24"), np.uint8)


_BEFORE_THE_SENSOR: dict[str, Callable[[Floats, float, np.random.Generator], Floats]] = {
    "motion": _motion,
    "interlace": _interlace,
}
DAMAGES = (*_BEFORE_THE_SENSOR, "night", "h264")
