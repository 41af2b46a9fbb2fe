"""What a teacher system sees in clean photos. These model-labelled targets are all that a network learns."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import joblib
import numpy as np

import biover
from biover import Face, FaceCrop, Floats, InputError, Sample, System, progress, read_image
from biover.toolkit import limited, map_threads, mirrored_face, unit, with_margin

CONTEXT, MAX_HEIGHT = 2.6, 128  # what is kept about a face, in heights, and the height that it is shrunk to
MIN_HEIGHT, MIN_CONFIDENCE = 64, 0.6  # of a face that the teacher can be trusted on
TURNED = 30  # degrees; such a face is only ever shown looking right
MIN_PHOTOS = 16


@dataclass(frozen=True, eq=False)
class Label:
    crop: FaceCrop
    face_yaw: float
    sharpness: float
    embedding: Floats  # a unit vector
    maps: dict[bool, Floats]  # by whether the face is mirrored


def label_photos(teacher: str, samples: Sequence[Sample], cache: Path | None) -> list[Label]:
    labels = joblib.Memory(cache, verbose=0).cache(_label_all)(teacher, [sample.path for sample in samples])
    if len(labels) < MIN_PHOTOS:
        raise InputError(
            f"a network needs {MIN_PHOTOS} photos with a face at least {MIN_HEIGHT} px high, and learns well "
            f"from tens of thousands; the list has {len(labels)}"
        )
    return labels


def _label_all(teacher: str, paths: Sequence[Path]) -> list[Label]:
    labels = map_threads(functools.partial(_label, biover.load(teacher)), paths)
    return [label for label in progress(labels, "Labelling photos", len(paths)) if label]


def _label(teacher: System, path: Path) -> Label | None:
    photo = read_image(path)
    margin = min(photo.shape[:2]) // 4  # a detector is surer of a face that has room
    padded = with_margin(photo, margin)
    found = teacher.pipeline.detect(padded)
    if not found or found[0].box.height < MIN_HEIGHT or found[0].confidence < MIN_CONFIDENCE:
        return None
    (face,) = teacher.pipeline.align(padded, found[:1])
    yaw = face.condition.yaw
    crop = FaceCrop.around(photo, found[0].moved(1, -margin, -margin), CONTEXT)
    return labelled(
        teacher, face, limited(crop, MAX_HEIGHT), [False, True] if abs(yaw) < TURNED else [yaw < 0]
    )


def labelled(teacher: System, face: Face, crop: FaceCrop, sides: list[bool]) -> Label:
    """`sides` says whether each showing of the face is mirrored."""
    vectors = teacher.pipeline.extract([_as_shown(face, mirrored) for mirrored in sides]).vectors
    boundary = teacher.pipeline.layout(vectors.shape[1]).get("embedding", slice(vectors.shape[1])).stop
    maps = dict(zip(sides, vectors[:, boundary:].astype(np.float16), strict=True))
    embedding = unit(unit(vectors[:, :boundary]).mean(axis=0))
    return Label(crop, face.condition.yaw, face.condition.sharpness, embedding, maps)


def _as_shown(face: Face, mirrored: bool) -> Face:
    """Called frontal, so that the extractor does not mirror it again."""
    shown = mirrored_face(face) if mirrored else face
    return replace(shown, condition=replace(shown.condition, yaw=0.0))
