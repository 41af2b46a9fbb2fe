"""Which of the faces in a document is the holder's."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from biover import AcquisitionError, Detection, Image
from biover_plugins.passport.limits import inner_face

MAX_PRINTS = 32  # of one person, as on a sheet of passport photos
_LIKE_SIZE = 2 / 3
_GHOST_INK = 0.6  # of the darkest face's


@dataclass(frozen=True)
class Candidate:
    page: int
    detection: Detection
    size: float  # of the part within the picture, so that a bystander at the edge counts for little
    ink: float  # how dark its pupils and brows are, which skin tone hardly changes

    @classmethod
    def of(cls, page: int, image: Image, detection: Detection) -> Self:
        rows, columns = detection.box.window(*image.shape[1::-1])
        size = math.sqrt((rows.stop - rows.start) * (columns.stop - columns.start))
        return cls(page, detection, size, 255 - float(np.percentile(inner_face(image, detection), 1)))


def choose(
    candidates: Sequence[Candidate],
    number: int | None,
    confidence_margin: float,
    one_person: Callable[[list[Candidate]], bool],
) -> Candidate:
    """Face `number`, counted from 1 by page and from the left, or else the one that stands out."""
    if not candidates:
        raise AcquisitionError(
            "no face was found in the reference; use a clearer photo, or give the eyes' positions",
            code="no_reference_face",
        )
    faces = sorted(
        _real(candidates, confidence_margin), key=lambda face: (face.page, face.detection.box.centre)
    )
    if number is not None:
        if number > len(faces):
            raise AcquisitionError(
                f"the reference has no face {number}; choose from 1 to {len(faces)}", code="no_such_face"
            )
        return faces[number - 1]
    largest = max(face.size for face in faces)
    rivals = [face for face in faces if face.size >= _LIKE_SIZE * largest]
    if len(rivals) > MAX_PRINTS or (len(rivals) > 1 and not one_person(rivals)):
        order = "by page, then from the left" if faces[0].page != faces[-1].page else "from the left"
        raise AcquisitionError(
            f"the reference shows {len(rivals)} faces of like size, so it is ambiguous; "
            f"choose one by its number (1 to {len(faces)}, counted {order})",
            code="ambiguous_reference",
        )
    return max(rivals, key=lambda face: face.size * face.detection.confidence**2)


def _real(candidates: Sequence[Candidate], confidence_margin: float) -> list[Candidate]:
    """Without doubtful detections and pale ghost portraits."""
    best = max(face.detection.confidence for face in candidates)
    faces = [face for face in candidates if face.detection.confidence >= best - confidence_margin]
    darkest = max(face.ink for face in faces)
    return [face for face in faces if face.ink >= _GHOST_INK * darkest]
