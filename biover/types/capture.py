"""What a probe shows."""

from dataclasses import dataclass, replace
from typing import Literal

from biover.types.faces import Box, Face, FaceCrop, Features
from biover.types.verdict import Refusal


@dataclass(frozen=True, eq=False)
class Track:
    """One person, and the frames of them that were chosen."""

    features: Features
    faces: tuple[Face, ...]
    crops: tuple[FaceCrop, ...]
    frames: tuple[int, ...]
    box: Box  # in the first of `frames`
    span: tuple[float, float] | None = None  # in seconds, of the last clip that shows them
    refusal: Refusal | None = None  # by a check


@dataclass(frozen=True, eq=False)
class Capture:
    """Everyone in a probe or, when there is no one, the reason."""

    tracks: tuple[Track, ...] = ()
    refusal: Refusal | None = None
    frames_lost: int = 0

    @property
    def failure(self) -> str:
        """Why there is no one; empty if there is someone."""
        return self.refusal.reason if self.refusal else ""

    def without_images(self) -> "Capture":
        """All that a decision needs, small enough to keep by the thousand."""
        return replace(self, tracks=tuple(replace(track, faces=(), crops=()) for track in self.tracks))


@dataclass(frozen=True, eq=False)
class Presentation:
    """One person as a check sees them: a crop and an aligned face for each of their frames."""

    role: Literal["reference", "probe"]
    crops: tuple[FaceCrop, ...]
    faces: tuple[Face, ...]
    eyes_given: bool = False  # if so, no detector has seen a face here
