"""What responses hold."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

from biover.gallery import Enrolled, Event
from biover.rendering.evidence import faces_behind, track_behind
from biover.service.failures import advised
from biover.service.pictures import DataUrl, data_url
from biover.service.scenes import Shot, in_view, marked_frames
from biover.types.capture import Track
from biover.types.faces import Condition, Face
from biover.types.framing import Framing
from biover.types.portrait import Check, Portrait
from biover.types.verdict import Outcome
from biover.verification.system import Case


class Picture(BaseModel):
    """An aligned face."""

    label: str
    condition: Condition
    image: DataUrl

    @classmethod
    def of(cls, label: str, face: Face) -> Self:
        return cls(label=label, condition=face.condition, image=data_url(face.image))


class Box(BaseModel):
    x: float
    y: float
    width: float
    height: float


class Seen(BaseModel):
    box: Box
    frame: int
    span: tuple[float, float] | None
    code: str | None


class Mark(BaseModel):
    """One of the people in view."""

    person: Annotated[int, Field(description="Pass it as `person` for a verdict on them alone.")]
    box: Box
    judged: Annotated[bool, Field(description="Whether the verdict is about them.")]
    face: DataUrl

    @classmethod
    def of(cls, person: int, track: Track, judged: bool) -> Self:
        largest = max(track.faces, key=lambda face: face.condition.size)
        return cls(person=person, box=Box(**track.box._asdict()), judged=judged, face=data_url(largest.image))


class Scene(BaseModel):
    """A whole frame. The marks lie in its `width` and `height`; the image may be smaller."""

    frame: int
    time: float | None
    width: int
    height: int
    image: DataUrl
    marks: list[Mark]

    @classmethod
    def of(cls, number: int, shot: Shot, case: Case) -> Self:
        judged = track_behind(case.verdict, case.capture)
        marks = [
            Mark.of(person, track, track is judged)
            for person, track in enumerate(in_view(case), 1)
            if track.frames[0] == number
        ]
        image = data_url(shot.jpeg)
        return cls(
            frame=number, time=shot.time, width=shot.width, height=shot.height, image=image, marks=marks
        )


class VerdictResponse(BaseModel):
    """What `biover verify --json` prints."""

    outcome: Outcome
    code: str
    reason: str
    system: str
    fingerprint: str
    target_fmr: float
    score: float | None
    fmr: float | None
    fnmr: float | None
    log10_lr: float | None
    condition: Condition | None
    people: int
    box: Box | None
    span: tuple[float, float] | None
    frames: list[int]
    frames_lost: int
    seen: list[Seen]
    framing: Framing
    calibration: str
    evidence: list[Picture] = []
    portrait: DataUrl | None = None
    scenes: list[Scene] = []
    report: Annotated[str | None, Field(description="One self-contained page of HTML.")] = None

    @classmethod
    def of(cls, case: Case, evidence: bool) -> Self:
        """With `evidence`, the response shows the faces of the person whom the verdict is about."""
        verdict = case.verdict
        response = cls(**verdict.as_dict())
        response.reason = advised(verdict.code, verdict.reason)
        if evidence:
            faces = faces_behind(verdict, case.capture)
            response.evidence = [Picture.of(f"frame {number}", face) for number, face in faces]
        return response

    def add_pictures(self, case: Case, shots: Mapping[int, Shot]) -> None:
        """With nobody to mark, one frame shows what the camera saw."""
        numbers = sorted(marked_frames(case)) or list(shots)[-1:]
        self.scenes = [Scene.of(number, shots[number], case) for number in numbers]
        self.portrait = data_url(case.portrait.image) if case.portrait else None


class PortraitResponse(BaseModel):
    image: DataUrl
    checks: list[Check]
    views: list[Picture]

    @classmethod
    def of(cls, portrait: Portrait, views: list[Face]) -> Self:
        pictures = [Picture.of(face.view or "aligned", face) for face in views]
        return cls(image=data_url(portrait.image), checks=list(portrait.checks), views=pictures)


class SubjectResponse(BaseModel):
    id: str
    enrolled: datetime
    expires: datetime | None
    expired: bool
    suspended: bool
    photos: int
    portraits: int


Next = Annotated[int | None, Field(description="Pass it as `after` for the next page; null on the last.")]


class SubjectPage(BaseModel):
    subjects: list[SubjectResponse]
    next: Next


class EventPage(BaseModel):
    events: list[Event]
    next: Next


class EnrolResponse(SubjectResponse):
    checks: Annotated[list[list[Check]], Field(description="The portrait check of each photo sent.")]
    mismatched: Annotated[list[int], Field(description="Photos, from 0, that don't match the id's others.")]

    @classmethod
    def of(cls, enrolled: Enrolled) -> Self:
        checks = [list(portrait.checks) for portrait in enrolled.portraits]
        return cls(**enrolled.entry.as_dict(), checks=checks, mismatched=list(enrolled.mismatched))


class SystemResponse(BaseModel):
    name: str
    fingerprint: str
    target_fmr: float


class AccessResponse(BaseModel):
    name: str
    verify_only: bool
    cameras: Annotated[list[str], Field(description="The cameras that it may verify by.")]
    uploads: Annotated[bool, Field(description="Whether it may send a probe.")]
    max_mb: Annotated[int, Field(description="The largest request.")]


class Readiness(BaseModel):
    status: Literal["ready", "degraded", "unavailable"]
    cameras: Annotated[dict[str, bool], Field(description="Whether each is sending frames.")]
