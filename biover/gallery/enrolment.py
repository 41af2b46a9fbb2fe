"""What is made of a person's photos, ready to store."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from biover import archive
from biover.errors import AcquisitionError, InputError
from biover.faces import Floats
from biover.files import sha256
from biover.media import Source
from biover.portrait import Portrait
from biover.system import System
from biover.template import Template

MAX_PHOTOS = 100


@dataclass(frozen=True, eq=False)
class Crop:
    """A portrait as it is kept: head and shoulders, without the page or the file's metadata."""

    jpeg: bytes
    landmarks: Floats

    @classmethod
    def of(cls, portrait: Portrait) -> Self:
        import PIL.Image

        file = io.BytesIO()
        PIL.Image.fromarray(portrait.image).save(file, "JPEG", quality=95, subsampling=0)
        return cls(file.getvalue(), portrait.detection.landmarks)

    def as_enrolled(self, system: System) -> Portrait:
        return system.portrait(self.jpeg, eyes=self.landmarks)

    def found_afresh(self, system: System) -> Portrait:
        """With the system's own detector, unless that misses the face that was enrolled."""
        try:
            portrait = system.portrait(self.jpeg)
        except (AcquisitionError, InputError):
            return self.as_enrolled(system)
        ours, theirs = self.landmarks[:2], portrait.detection.landmarks[:2]
        # The crop's frame may have been moved, so the two are compared by size.
        ratio = np.linalg.norm(theirs[1] - theirs[0]) / np.linalg.norm(ours[1] - ours[0])
        return portrait if 0.7 < ratio < 1.4 else self.as_enrolled(system)


def pack_crops(crops: Sequence[Crop]) -> bytes:
    jpegs = {str(index): np.frombuffer(crop.jpeg, np.uint8) for index, crop in enumerate(crops)}
    return archive.pack("portraits", {}, {**jpegs, "landmarks": np.array([crop.landmarks for crop in crops])})


def unpack_crops(data: bytes) -> tuple[Crop, ...]:
    _, arrays = archive.unpack("portraits", data, "the stored portrait")
    return tuple(
        Crop(arrays[str(index)].tobytes(), points) for index, points in enumerate(arrays["landmarks"])
    )


@dataclass(frozen=True, eq=False)
class Enrolment:
    template: Template
    crops: tuple[Crop, ...] = ()
    digests: tuple[str, ...] = ("",)  # one for each photo

    @classmethod
    def of(cls, system: System, portraits: Sequence[Portrait], digests: Sequence[str], keep: bool) -> Self:
        return cls(system.enrol(*portraits), tuple(map(Crop.of, portraits)) if keep else (), tuple(digests))

    def join(self, other: "Enrolment") -> "Enrolment":
        check_photos(len(self.digests) + len(other.digests))
        return Enrolment(
            self.template.join(other.template), self.crops + other.crops, self.digests + other.digests
        )


def check_photos(photos: int, eyes: object = None) -> None:
    if photos > 1 and eyes is not None:
        raise InputError("eye positions belong to one photo; enrol that one, then add the others")
    if photos > MAX_PHOTOS:
        raise InputError(f"one id takes at most {MAX_PHOTOS} photos, not {photos}; enrol the best few")


def find_portraits(
    system: System, photos: Sequence[Source | Portrait], eyes: ArrayLike | None, face: int | None
) -> tuple[Portrait, ...]:
    portraits = []
    for number, photo in enumerate(photos, 1):
        try:
            portraits.append(
                photo if isinstance(photo, Portrait) else system.portrait(photo, eyes=eyes, face=face)
            )
        except AcquisitionError as error:
            name = photo if isinstance(photo, str | PathLike) else f"photo {number}"
            raise AcquisitionError(f"{name}: {error}" if len(photos) > 1 else str(error)) from None
    return tuple(portraits)


def digest(photo: Source | Portrait) -> str:
    """Names a photo's file by its content. Empty for an array, a pipe, or a file that can't be read."""
    if isinstance(photo, bytes):
        return hashlib.sha256(photo).hexdigest()[:16]
    try:
        return sha256(Path(photo))[:16] if isinstance(photo, str | PathLike) and Path(photo).is_file() else ""
    except OSError:
        return ""
