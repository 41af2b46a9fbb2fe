"""The pictures that a gallery keeps, to show as evidence and to enrol from again."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from biover.errors import AcquisitionError, InputError
from biover.storage import archive
from biover.types.faces import Floats
from biover.types.portrait import Portrait
from biover.verification.reference import find_portrait
from biover.verification.system import System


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
        """The portrait at the stored landmarks. It has been enrolled, so no later check may refuse it."""
        return find_portrait(system.pipeline, self.jpeg, eyes=self.landmarks)

    def redetected(self, system: System) -> Portrait:
        """The portrait that the system's own detector finds, unless that misses the enrolled face."""
        try:
            portrait = find_portrait(system.pipeline, self.jpeg)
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
