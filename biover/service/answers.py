"""What responses hold."""

import base64
import io
from datetime import datetime
from typing import Annotated, Self

import PIL.Image
from pydantic import BaseModel, Field

from biover.capture import Capture
from biover.faces import Condition, Face, Image
from biover.portrait import Check
from biover.verdict import Outcome, Verdict

DataUrl = Annotated[str, Field(description="A JPEG, as a data: URL.")]


def data_url(image: Image, longest: int = 640) -> str:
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
        return cls(label=label, condition=face.condition, image=data_url(face.image))


class Box(BaseModel):
    x: float
    y: float
    width: float
    height: float


class VerdictAnswer(BaseModel):
    """What `biover verify --json` prints."""

    outcome: Outcome
    reason: str
    system: str
    fingerprint: str
    target_fmr: float
    score: float | None
    fmr: float | None
    log10_lr: float | None
    condition: Condition | None
    people: int
    box: Box | None
    span: tuple[float, float] | None
    frames: list[int]
    frames_lost: int
    evidence: list[Picture] = []

    @classmethod
    def of(cls, verdict: Verdict, capture: Capture | None = None) -> Self:
        """With the capture, the answer shows the faces of the person whom the verdict is about."""
        answer = cls(**verdict.as_dict())
        if capture and (track := next((one for one in capture.tracks if one.box is verdict.box), None)):
            frames = zip(track.frames, track.faces, strict=True)
            answer.evidence = [Picture.of(f"frame {frame}", face) for frame, face in frames]
        return answer


class PortraitAnswer(BaseModel):
    image: DataUrl
    checks: list[Check]
    views: list[Picture]


class SubjectAnswer(BaseModel):
    id: str
    enrolled: datetime
    expires: datetime | None
    expired: bool
    photos: int
    portraits: int


class EnrolAnswer(SubjectAnswer):
    checks: Annotated[list[list[Check]], Field(description="The portrait check of each photo sent.")]


class SystemAnswer(BaseModel):
    name: str
    fingerprint: str
    target_fmr: float


class PropertyAnswer(BaseModel):
    name: str
    levels: Annotated[dict[str, float], Field(description="Words for amounts, lowest first.")]
