"""Separated shape and texture, and the warps between them and pictures (section 3.1).

A shape says, for each point of the reference, how far away the same point lies in the picture. A texture is
the picture in the reference's shape, less the reference. Pictures are float32, with one channel or three.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from biover import Floats
from biover_plugins.prototypes.canvas import GRID, HEIGHT, WIDTH, nodes, resize


@dataclass(frozen=True, eq=False)
class Vector:
    """A face, or a change to one, as a displacement from the mean face."""

    shape: Floats
    texture: Floats
    coordinates: Floats  # along the principal components, in standard deviations

    def plus(self, terms: Iterable[tuple["Vector", float]]) -> "Vector":
        """This vector, with a multiple of each of the others added."""
        shape, texture, coordinates = self.shape, self.texture, self.coordinates
        for other, factor in terms:
            shape, coordinates = shape + other.shape * float(factor), coordinates + other.coordinates * factor
            # In one pass, and in place after the first: textures are large.
            into = None if texture is self.texture else texture
            total = cv2.scaleAdd(other.texture, factor, texture, into)
            texture = np.asarray(total, np.float32).reshape(texture.shape)
        return Vector(shape, texture, coordinates)

    def __mul__(self, factor: float) -> "Vector":
        factor = float(factor)
        return Vector(self.shape * factor, self.texture * factor, self.coordinates * factor)


def zero_shape() -> Floats:
    return np.zeros_like(nodes())


def sample(array: Floats, places: Floats, method: int = cv2.INTER_LINEAR) -> Floats:
    """Read an array that covers the canvas, at whatever resolution, at a map of places on the canvas."""
    scale = array.shape[1] / WIDTH
    places = (places * scale + (scale - 1) / 2).astype(np.float32, copy=False)
    read = cv2.remap(array, places, None, method, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(read, np.float32).reshape(places.shape[:2] + array.shape[2:])


def moved(points: Floats, shape: Floats) -> Floats:
    """Where points of the reference lie in a face of that shape."""
    return points + sample(shape, points[None])[0]


def rec_inverse(picture: Floats, shape: Floats) -> Floats:
    """Equation 4: the picture in the reference's shape."""
    size = picture.shape[1], picture.shape[0]
    return sample(picture, nodes(size) + resize(shape, size))


def texture(picture: Floats, reference: Floats, shape: Floats) -> Floats:
    """Equation 1."""
    return rec_inverse(picture, shape) - reference


def rec(reference: Floats, texture: Floats, shape: Floats, size: tuple[int, int] = (WIDTH, HEIGHT)) -> Floats:
    """Equation 2: the picture of a shape and a texture, at any width and height."""
    source: Floats = reference + texture
    if size[0] < 0.7 * source.shape[1]:  # sampling alone would alias
        source = resize(source, (size[0], round(size[0] * HEIGHT / WIDTH)))
    method = cv2.INTER_CUBIC if size[0] > source.shape[1] else cv2.INTER_LINEAR
    return sample(source, nodes(size) + resize(invert(shape), size), method)


def compose(first: Floats, then: Floats) -> Floats:
    """The shape that moves each point by `first`, and from there by `then`."""
    return first + sample(then, nodes() + first)


def mirror(shape: Floats) -> Floats:
    return shape[..., ::-1, :] * np.array([-1, 1], np.float32)


def invert(shape: Floats) -> Floats:
    """The displacements that lead back to the reference. Rows and then columns are inverted exactly."""
    x, y = np.moveaxis(nodes(), 2, 0)
    across = _carry(unfold(x + shape[..., 0], 0.01), x, shape)
    down = _carry(unfold(y.T + across[..., 1].T, 0.01), y.T, across.swapaxes(0, 1))
    return -np.ascontiguousarray(down.swapaxes(0, 1), np.float32)


def unfold(lines: Floats, gap: float) -> Floats:
    """Make each line rise by at least `gap`. Where a face folds, its middle hides what is further out."""
    middle, ramp = lines.shape[1] // 2, gap * np.arange(lines.shape[1])
    level = lines - ramp
    before = np.minimum.accumulate(level[:, middle::-1], axis=1)[:, :0:-1]
    return np.hstack([before, np.maximum.accumulate(level[:, middle:], axis=1)]) + ramp


def _carry(known: Floats, wanted: Floats, values: Floats) -> Floats:
    """Interpolate along every line in one call, by laying the lines end to end."""
    offsets = 100.0 * HEIGHT * np.arange(len(known))[:, None]
    inside = np.clip(wanted, known[:, :1], known[:, -1:]) + offsets
    pairs = values[..., 0] + 1j * values[..., 1]
    carried = np.interp(inside.ravel(), (known + offsets).ravel(), pairs.ravel())
    return carried.view(np.float64).reshape(values.shape)


def interpolator(points: Floats, size: tuple[int, int] = GRID, stiffness: float = 1e-4) -> Floats:
    """The thin-plate spline, as an array that takes displacements at `points` to a shape by `@`."""

    def terms(places: Floats) -> Floats:
        squared = np.square((places[:, None] - points) / WIDTH).sum(axis=2)
        return np.column_stack([squared * np.log(squared + 1e-12), np.ones(len(places)), places / WIDTH])

    count, known = len(points), terms(points)
    system = np.vstack(
        [known + stiffness * np.eye(count, count + 3), np.pad(known[:, count:].T, ((0, 0), (0, 3)))]
    )
    weights = terms(nodes(size).reshape(-1, 2)) @ np.linalg.inv(system)[:, :count]
    return weights.reshape(*size[::-1], count).astype(np.float32)
