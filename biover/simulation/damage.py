"""What printing, copying, scanning and bad light do to a photo.

Each function takes float pixels from 0 to 255, and `unit`: a hundredth of the face's height, in pixels.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from biover.types.faces import Floats


def grey(pixels: Floats) -> Floats:
    return np.repeat((pixels @ (0.3, 0.59, 0.11))[..., None], 3, axis=2)


def blurred(pixels: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), sigma), float)


def waves(pixels: Floats, period: float, angle: float) -> Floats:
    """Parallel stripes from -1 to 1, in the picture's shape."""
    y, x = np.indices(pixels.shape[:2])
    return np.sin(2 * np.pi * (x * np.cos(angle) + y * np.sin(angle)) / period)[..., None]


def middle_level(pixels: Floats) -> float:
    """The median of the picture's centre, where the face is."""
    height, width = pixels.shape[:2]
    return float(np.median(pixels[height // 3 : -height // 3, width // 3 : -width // 3]))


def grey_print(pixels: Floats, unit: float, rng: Generator) -> Floats:
    tone = (1.1, 0.95, 0.75) if rng.random() < 0.3 else 1
    return 255 * (grey(pixels) / 255) ** rng.uniform(0.7, 1.4) * tone


def photocopy(pixels: Floats, unit: float, rng: Generator) -> Floats:
    level, steepness, speckle = rng.uniform((0.6, 0, 0), (1.05, 1, 14))
    ink = grey(pixels + rng.normal(0, speckle, pixels.shape)) - level * middle_level(grey(pixels))
    return 128 + ink * 3 * 40**steepness


def pixelation(pixels: Floats, unit: float, rng: Generator) -> Floats:
    block = unit * rng.uniform(4.5, 11)
    small = cv2.resize(pixels, None, fx=1 / block, fy=1 / block, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(small, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT), float)


def blur(pixels: Floats, unit: float, rng: Generator) -> Floats:
    return blurred(pixels, unit * rng.uniform(0.8, 3))


def over_exposure(pixels: Floats, unit: float, rng: Generator) -> Floats:
    return pixels * rng.uniform(1.5, 3) + rng.uniform(0, 60)


def under_exposure(pixels: Floats, unit: float, rng: Generator) -> Floats:
    return pixels * rng.uniform(0.12, 0.4) + rng.normal(0, rng.uniform(0, 4), pixels.shape)


def fading(pixels: Floats, unit: float, rng: Generator) -> Floats:
    kept = rng.uniform(0.2, 0.5)
    return pixels * kept + (1 - kept) * rng.uniform(150, 255, 3)


def colour_cast(pixels: Floats, unit: float, rng: Generator) -> Floats:
    return pixels * rng.uniform(0.3, 1.4, 3)


def noise(pixels: Floats, unit: float, rng: Generator) -> Floats:
    white = rng.normal(0, 1, (*pixels.shape[:2], rng.choice([1, 3])))
    grain = blurred(white, unit * rng.uniform(0.2, 1)).reshape(white.shape)
    return pixels + grain / grain.std() * rng.uniform(10, 35)


def compression(pixels: Floats, unit: float, rng: Generator) -> Floats:
    zoom = min(rng.uniform(0.5, 1.3) / unit, 1)
    small = cv2.resize(pixels.astype(np.uint8), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    _, file = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(4, 18))])
    return np.asarray(
        cv2.resize(np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR)), pixels.shape[1::-1]), float
    )


def posterisation(pixels: Floats, unit: float, rng: Generator) -> Floats:
    step = 255 / rng.integers(2, 7)
    return np.rint((grey(pixels) if rng.random() < 0.4 else pixels) / step) * step


def halftone(pixels: Floats, unit: float, rng: Generator) -> Floats:
    period, angle = max(unit * rng.uniform(1.5, 5), 2.5), rng.uniform(0, np.pi / 2)
    screen = (waves(pixels, period, angle) + waves(pixels, period, angle + np.pi / 2)) / 2
    return blurred(255.0 * (grey(pixels) > 128 + 110 * screen), 0.6)


def stripes(pixels: Floats, unit: float, rng: Generator) -> Floats:
    """A screen's moiré, or a document's security print."""
    period, angle = max(unit * rng.uniform(2, 14), 2.5), rng.uniform(0, np.pi)
    return pixels + waves(pixels, period, angle) * rng.uniform(12, 45) * rng.uniform(0.5, 1, 3)


def uneven_light(pixels: Floats, unit: float, rng: Generator) -> Floats:
    """A hard shadow, or glare on a laminate."""
    edge = np.tanh(rng.uniform(1, 8) * waves(pixels, unit * rng.uniform(80, 400), rng.uniform(0, 2 * np.pi)))
    target = rng.choice([0, 255])
    return pixels + (target - pixels) * (1 + edge) / 2 * rng.uniform(0.5, 0.85)


def sharpening(pixels: Floats, unit: float, rng: Generator) -> Floats:
    return pixels + rng.uniform(1.5, 6) * (pixels - blurred(pixels, unit * rng.uniform(1, 5)))


def smoothing(pixels: Floats, unit: float, rng: Generator) -> Floats:
    """A beauty filter, or heavy noise reduction."""
    side = 2 * round(unit * rng.uniform(1.5, 4.5)) + 1
    return np.asarray(cv2.medianBlur(pixels.astype(np.uint8), side), float)


def sketch(pixels: Floats, unit: float, rng: Generator) -> Floats:
    lightness = (grey(pixels) + 4) / (blurred(grey(pixels), unit * rng.uniform(1.5, 6)) + 4)
    return 255 * np.minimum(lightness, 1) ** rng.uniform(1.5, 5)


def negative(pixels: Floats, unit: float, rng: Generator) -> Floats:
    return 255 - pixels


def tone_curve(pixels: Floats, unit: float, rng: Generator) -> Floats:
    """Any mapping of the levels. It stands for colour faults that are not listed here."""
    knots = np.linspace(0, 255, rng.integers(3, 7))
    levels = knots[:, None] + rng.normal(0, 55, (len(knots), 1)) + rng.normal(0, 20, (len(knots), 3))
    return np.dstack([np.interp(pixels[..., channel], knots, levels[:, channel]) for channel in range(3)])


def convolution(pixels: Floats, unit: float, rng: Generator) -> Floats:
    """Any small filter. It stands for ghosting, shake, and faults that are not listed here."""
    side = 2 * round(unit * rng.uniform(1.5, 5)) + 1
    kernel = cv2.resize(rng.normal(0.3, 1, (5, 5)) ** 3, (side, side), interpolation=cv2.INTER_NEAREST)
    filtered = cv2.filter2D(pixels, -1, kernel * np.sign(kernel.sum()))
    return (filtered - filtered.mean()) / (filtered.std() + 1e-6) * pixels.std() + pixels.mean()


def distortion(pixels: Floats, unit: float, rng: Generator) -> Floats:
    """A curled print, a wide lens or a wrong aspect."""
    height, width = pixels.shape[:2]
    knots = rng.integers(3, 9)
    shifts = cv2.resize(rng.normal(0, unit * 28 / knots, (knots, knots, 2)), (width, height))
    places = np.dstack(np.meshgrid(np.arange(width), np.arange(height))) + shifts
    x, y = places.astype(np.float32).transpose(2, 0, 1)
    return np.asarray(cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), float)


def speckle(pixels: Floats, unit: float, rng: Generator) -> Floats:
    """Dust, dead pixels or drops."""
    field = blurred(rng.normal(0, 1, pixels.shape[:2]), unit * rng.uniform(0.3, 2))
    spots = field > np.quantile(field, rng.uniform(0.85, 0.98))
    return np.where(spots[..., None], rng.choice([0, 255]), pixels)


DAMAGE: dict[str, Callable[[Floats, float, Generator], Floats]] = {
    harm.__name__: harm
    for harm in (
        grey_print, photocopy, pixelation, blur, over_exposure, under_exposure, fading, colour_cast, noise,
        compression, posterisation, halftone, stripes, uneven_light, sharpening, smoothing, sketch, negative,
        tone_curve, convolution, distortion, speckle,
    )
}  # fmt: skip
