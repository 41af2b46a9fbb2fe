"""What a probe shows."""

from dataclasses import dataclass, replace

from biover.faces import Box, Face, Features

MAX_PEOPLE = 50
CROWDED = f"more than {MAX_PEOPLE} people are in view; choose the claimant with --region, --start or --end"


@dataclass(frozen=True, eq=False)
class Track:
    """One person, and the frames of them that were chosen."""

    features: Features
    faces: tuple[Face, ...]
    frames: tuple[int, ...]
    box: Box  # in the first of `frames`
    span: tuple[float, float] | None = None  # in seconds, of the last clip that shows them


@dataclass(frozen=True, eq=False)
class Capture:
    """Everyone in a probe or, when there is no one, the reason."""

    tracks: tuple[Track, ...] = ()
    failure: str = ""
    frames_lost: int = 0

    def without_images(self) -> "Capture":
        """All that a decision needs, small enough to keep by the thousand."""
        return replace(self, tracks=tuple(replace(track, faces=()) for track in self.tracks))
