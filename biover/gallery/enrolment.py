"""What is made of a person's photos, ready to store."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

from numpy.typing import ArrayLike

from biover.errors import AcquisitionError, InputError
from biover.gallery.crops import Crop
from biover.media import Source
from biover.storage.files import sha256
from biover.types.capture import Capture, Track
from biover.types.faces import FaceCrop
from biover.types.portrait import Portrait
from biover.types.template import Template
from biover.types.verdict import Outcome
from biover.verification.system import System

MAX_PHOTOS = 100


@dataclass(frozen=True, eq=False)
class Enrolment:
    template: Template
    crops: tuple[Crop, ...] = ()
    digests: tuple[str, ...] = ("",)  # one for each photo

    @classmethod
    def of(
        cls, system: System, portraits: Sequence[Portrait], photos: Sequence["Source | Portrait"], keep: bool
    ) -> Self:
        """From the portraits that were found in the photos, with their crops if `keep`."""
        crops = tuple(map(Crop.of, portraits)) if keep else ()
        return cls(system.enrol(*portraits), crops, tuple(map(digest, photos)))

    def join(self, other: "Enrolment") -> "Enrolment":
        """Someone who was enrolled without a portrait stays without one."""
        check_photos(len(self.digests) + len(other.digests))
        crops = self.crops + other.crops if self.crops else ()
        return Enrolment(self.template.join(other.template), crops, self.digests + other.digests)


def check_photos(photos: int, eyes: object = None) -> None:
    if photos > 1 and eyes is not None:
        raise InputError("eye positions belong to one photo; enrol that one, then add the others")
    if photos > MAX_PHOTOS:
        raise InputError(f"one id takes at most {MAX_PHOTOS} photos, not {photos}; enrol the best few")


def find_portraits(
    system: System, photos: Sequence["Source | Portrait"], eyes: ArrayLike | None, face: int | None
) -> tuple[Portrait, ...]:
    portraits = []
    for number, photo in enumerate(photos, 1):
        try:
            portraits.append(
                photo if isinstance(photo, Portrait) else system.portrait(photo, eyes=eyes, face=face)
            )
        except AcquisitionError as error:
            name = photo if isinstance(photo, str | PathLike) else f"photo {number}"
            raise AcquisitionError(
                f"{name}: {error}" if len(photos) > 1 else str(error), code=error.code
            ) from None
    return tuple(portraits)


def find_mismatches(
    system: System, portraits: Sequence[Portrait], earlier: Template | None, force: bool = False
) -> list[int]:
    """The indices of the portraits that don't match the id's earlier template or, without one, the first.

    Two people under one id would both pass, so one that is clearly someone else is refused unless `force`.
    """
    others = range(0 if earlier else 1, len(portraits))
    if not others:
        return []
    template = earlier or system.enrol(portraits[0])
    verdicts = {index: system.judge(template, _as_capture(system, portraits[index])) for index in others}
    for index, verdict in verdicts.items():
        if verdict.outcome is Outcome.NO_MATCH and not force:
            problem = f"photo {index + 1} shows someone else than the id's other photos; nothing was stored"
            raise InputError(problem, code="different_person")
    return [index for index, verdict in verdicts.items() if verdict.code in ("no_match", "borderline")]


def _as_capture(system: System, portrait: Portrait) -> Capture:
    """It is no live probe, so the checks for those, such as liveness, must not see it."""
    features, crop = system.pipeline.extract([portrait.face]), FaceCrop(portrait.image, portrait.detection)
    return Capture((Track(features, (portrait.face,), (crop,), (0,), portrait.detection.box),))


def digest(photo: "Source | Portrait") -> str:
    """Names a photo's file by its content. Empty for an array, a pipe, or a file that can't be read."""
    if isinstance(photo, bytes):
        return hashlib.sha256(photo).hexdigest()[:16]
    try:
        return sha256(Path(photo))[:16] if isinstance(photo, str | PathLike) and Path(photo).is_file() else ""
    except OSError:
        return ""
