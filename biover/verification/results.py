"""Whether what a component returned keeps its stage's contract."""

import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Real

import numpy as np

from biover.components.contracts import Assessment
from biover.types.capture import Track
from biover.types.faces import Condition, Detection, Face, Features, Floats
from biover.types.portrait import Portrait


def is_list_of(test: Callable[[object], bool], items: object) -> bool:
    return isinstance(items, Sequence) and all(map(test, items))


def is_finite(array: object) -> bool:
    return isinstance(array, np.ndarray) and array.dtype.kind in "fiu" and bool(np.isfinite(array).all())


def is_measures(measures: object) -> bool:
    return isinstance(measures, Mapping) and all(
        isinstance(name, str) and isinstance(value, Real) and math.isfinite(value)
        for name, value in measures.items()
    )


def is_detection(found: object) -> bool:
    return (
        isinstance(found, Detection)
        and np.shape(found.landmarks) == (5, 2)
        and is_finite(np.array([*found.box, *found.landmarks[0], *found.landmarks[1], found.confidence]))
        and min(found.box[2:]) > 0
        and is_measures(found.measures)
    )


def is_condition(condition: object) -> bool:
    return (
        isinstance(condition, Condition)
        and is_finite(np.array([condition.yaw, condition.pitch, condition.size, condition.sharpness]))
        and is_measures(condition.measures)
    )


def is_face(face: object) -> bool:
    return (
        isinstance(face, Face)
        and isinstance(face.image, np.ndarray)
        and face.image.dtype == np.uint8
        and face.image.shape[2:] == (3,)
        and is_condition(face.condition)
    )


def is_portrait(portrait: object) -> bool:
    return isinstance(portrait, Portrait) and is_face(portrait.face) and is_detection(portrait.detection)


def is_track(track: object) -> bool:
    return (
        isinstance(track, Track)
        and isinstance(track.features, Features)
        and 0 < len(track.features) == len(track.faces) == len(track.crops) == len(track.frames)
        and is_finite(track.features.vectors)
    )


def is_vectors(vectors: object, rows: int) -> bool:
    return (
        isinstance(vectors, np.ndarray)
        and is_finite(vectors)
        and vectors.shape[:-1] == (rows,)
        and vectors.size > 0
        and np.abs(vectors).max() <= np.finfo(np.float32).max
    )


def is_assessment(result: object, shape: tuple[int, ...]) -> bool:
    return (
        isinstance(result, Assessment)
        and all(is_finite(array) and array.shape == shape for array in (result.fmr, result.log10_lr))
        and len(result.doubts) == shape[1]
        and 0 < result.fmr.min() <= result.fmr.max() <= 1
        and (result.fnmr is None or _is_rates(result.fnmr, shape))
    )


def _is_rates(rates: Floats, shape: tuple[int, ...]) -> bool:
    return is_finite(rates) and rates.shape == shape and 0 <= rates.min() <= rates.max() <= 1
