"""The answer to one claim."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from biover.types.faces import Box, Condition
from biover.types.framing import Framing


class Outcome(StrEnum):
    MATCH = "match"
    NO_MATCH = "no_match"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Refusal:
    """Why a face supports no answer."""

    code: str  # for programs, such as "no_face"; it never changes
    reason: str  # for people: the cause, and what to change


@dataclass(frozen=True)
class Seen:
    """One of the people in view."""

    box: Box  # in `frame`
    frame: int
    span: tuple[float, float] | None
    code: str | None  # why they could not match, if they could not


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    code: str = field(kw_only=True)  # the outcome's own name, or why it is inconclusive
    reason: str
    system: str
    fingerprint: str
    target_fmr: float
    score: float | None = None
    fmr: float | None = None  # how often a stranger does this well in a call like this one
    fnmr: float | None = None  # unless it is a match, how often the holder does this badly
    log10_lr: float | None = None
    condition: Condition | None = None
    people: int = 0  # how many faces or tracks were compared
    box: Box | None = None
    span: tuple[float, float] | None = None  # seconds into the clip
    frames: tuple[int, ...] = ()  # the frames, counted from 0, that the verdict rests on
    frames_lost: int = 0
    seen: tuple[Seen, ...] = ()  # everyone in view
    framing: Framing = field(default_factory=Framing)  # how the probe was stretched and turned
    calibration: str = ""  # names the cohort, calibration and checks that decided

    def __bool__(self) -> bool:
        """True for a match alone, so that `if verdict:` lets no stranger in."""
        return self.outcome is Outcome.MATCH

    def as_dict(self) -> dict[str, Any]:
        """The verdict as plain data, ready for JSON."""
        seen = [asdict(person) | {"box": person.box._asdict()} for person in self.seen]
        return {**asdict(self), "box": self.box and self.box._asdict(), "seen": seen}


def framing_steps(framing: Framing) -> list[str]:
    """What was done to a picture, in words."""
    stretch, steps = framing.stretch, []
    if stretch != 1:
        steps.append(f"made {max(stretch, 1 / stretch):.3g} times {'wider' if stretch > 1 else 'higher'}")
    if framing.rotate:
        steps.append(f"turned {framing.rotate} degrees clockwise")
    return steps
