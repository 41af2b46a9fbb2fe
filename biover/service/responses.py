"""What responses hold."""

import base64
import io
from datetime import datetime
from typing import Annotated, Literal, Self

import PIL.Image
from pydantic import BaseModel, Field

from biover.gallery import Enrolled, Event
from biover.rendering.evidence import faces_behind
from biover.service.failures import advised
from biover.types.faces import Condition, Face, Image
from biover.types.framing import Framing
from biover.types.portrait import Check, Portrait
from biover.types.verdict import Outcome
from biover.verification.system import Case

DataUrl = Annotated[str, Field(description="A JPEG, as a data: URL.")]


def _data_url(image: Image, longest: int = 640) -> str:
    picture, jpeg = PIL.Image.fromarray(image), io.BytesIO()
    picture.thumbnail((longest, longest))
    picture.save(jpeg, "JPEG", quality=92)
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"


class Picture(BaseModel):
    """An aligned face."""

    label: str
    condition: Condition
    image: DataUrl

    @classmethod
    def of(cls, label: str, face: Face) -> Self:
        return cls(label=label, condition=face.condition, image=_data_url(face.image))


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


class PortraitResponse(BaseModel):
    image: DataUrl
    checks: list[Check]
    views: list[Picture]

    @classmethod
    def of(cls, portrait: Portrait, views: list[Face]) -> Self:
        pictures = [Picture.of(face.view or "aligned", face) for face in views]
        return cls(image=_data_url(portrait.image), checks=list(portrait.checks), views=pictures)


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


class Readiness(BaseModel):
    status: Literal["ready", "degraded", "unavailable"]
    cameras: Annotated[dict[str, bool], Field(description="Whether each is sending frames.")]
