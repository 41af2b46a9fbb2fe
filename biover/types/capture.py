"""What a probe shows."""

from dataclasses import dataclass, field, replace
from typing import Literal

from biover.types.faces import Box, Face, FaceCrop, Features
from biover.types.framing import Framing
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
    #: The first and last number of each run of frames that shows them. Without it, `frames` alone count.
    in_view: tuple[tuple[int, int], ...] = ()
    latest_box: Box | None = None  # where they were last seen, if not at `box`
    framing: Framing = field(default_factory=Framing)  # what was applied to their frames

    @property
    def size(self) -> float:
        """The face's height at its largest."""
        return max(condition.size for condition in self.features.conditions)

    def seen_with(self, other: "Track") -> bool:
        ours, theirs = (
            track.in_view or [(number, number) for number in track.frames] for track in (self, other)
        )
        return any(first <= end and start <= last for first, last in ours for start, end in theirs)


@dataclass(frozen=True, eq=False)
class Capture:
    """Everyone in a probe or, when there is no one, the reason."""

    tracks: tuple[Track, ...] = ()
    refusal: Refusal | None = None
    frames_lost: int = 0
    looks: int = 1  # how many tries it counts as; a live claim is judged again and again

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
