"""Which of the people in view may be the one who makes the claim."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

from biover.errors import InputError, suggest
from biover.types.capture import Track
from biover.types.verdict import Refusal

Claimant: TypeAlias = Literal["nearest", "only", "any"]

LIKE_SIZE = 2 / 3
NOT_NEAREST = Refusal(
    "not_nearest",
    "the face that matches is not the nearest one: it is further back, or a picture that someone carries; "
    "the holder must stand in front",
)
NOT_ALONE = Refusal(
    "not_alone", "someone else is as near as the claimant; one person at a time must be in view"
)


def require_claimant(rule: str) -> None:
    if rule not in get_args(Claimant):
        raise InputError(f"there is no claimant rule {rule!r}; {suggest(rule, get_args(Claimant))}")


def exclusions(tracks: Sequence[Track], rule: Claimant) -> list[Refusal | None]:
    """For each person, why they can't be the claimant."""
    if rule == "any" or len(tracks) == 1:
        return [None] * len(tracks)
    return [_exclusion(track, tracks, rule) for track in tracks]


def _exclusion(track: Track, everyone: Sequence[Track], rule: Claimant) -> Refusal | None:
    largest = max(
        (other.size for other in everyone if other is not track and other.seen_with(track)), default=0
    )
    if track.size < LIKE_SIZE * largest:
        return NOT_NEAREST
    return NOT_ALONE if rule == "only" and largest >= LIKE_SIZE * track.size else None
