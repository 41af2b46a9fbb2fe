"""What requests hold. The fields are named as the command line's options are."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Path, UploadFile
from pydantic import BaseModel, ConfigDict, Field, field_validator
from starlette.convertors import Convertor, register_url_convertor

from biover.gallery.entries import MAX_ID_LENGTH
from biover.gallery.rules import Existing
from biover.media import Input
from biover.verification.claimant import Claimant
from biover.verification.live import MAX_TIMEOUT_S
from biover.verification.selection import ClaimOptions, Selection

_NUMBER = r" *-?[0-9]{1,6}(\.[0-9]+)? *"
# An empty field counts as left out, since that is how an HTML form sends one.
_FourNumbers = Annotated[str, Field(pattern=f"^({_NUMBER}(,{_NUMBER}){{3}})?$")]
_Eyes = Annotated[_FourNumbers | None, Field(description="X,Y,X,Y of the eyes; skips detection.")]
_Seconds = Annotated[float, Field(ge=0)]
_Face = Annotated[int | None, Field(ge=1, description="Which of several faces in the photo, from the left.")]
_Photos = Annotated[
    list[UploadFile], Field(min_length=1, description="One person's passport photos, scans or DG2 files.")
]


class _IdConvertor(Convertor[str]):
    """An id may hold slashes, escaped or not, unless a bare one would make the path a verification's."""

    regex = "(?:(?!/verify$).)+"

    def convert(self, value: str) -> str:
        # Replacing bytes that are not UTF-8 would give two people one id. Kept, they are refused.
        return unquote(value, errors="surrogateescape")


register_url_convertor("subject", _IdConvertor())
_PRINTABLE = r"[^\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"
_VISIBLE = r"[^\x00-\x20\x7f-\xa0\u1680\u2000-\u200f\u2028-\u202f\u205f\u2066-\u2069\u3000\ufeff]"
_ID_PATTERN = f"^{_PRINTABLE}*{_VISIBLE}{_PRINTABLE}*$"
Id = Annotated[
    str,
    Path(
        min_length=1,
        max_length=MAX_ID_LENGTH,
        pattern=_ID_PATTERN,
        description="Any printable text, percent-encoded as UTF-8.",
    ),
]


class StrictForm(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class PortraitForm(StrictForm):
    photo: Annotated[_Photos, Field(max_length=1)]
    face: _Face = None
    eyes: _Eyes = None


class EnrolForm(StrictForm):
    photo: _Photos
    face: _Face = None
    eyes: _Eyes = None
    existing: Annotated[Existing, Field(description="What to do if the id exists.")] = "refuse"
    expires: Annotated[str | None, Field(description="A date, an ISO 8601 time, or days, as 90d.")] = None
    portrait: Annotated[bool, Field(description="Keep an encrypted crop, for migration.")] = True
    force: Annotated[bool, Field(description="Take a photo even if it seems to show someone else.")] = False


class AmendForm(StrictForm):
    model_config = ConfigDict(strict=True)
    expires: Annotated[str | None, Field(description="As for an enrolment, or never.")] = None
    suspended: bool | None = None

    @field_validator("expires", "suspended")
    @classmethod
    def _not_null(cls, value: object) -> object:
        if value is None:
            raise ValueError('leave it out to keep it as it is; for no expiry, give "never"')
        return value


class Page(StrictForm):
    after: Annotated[int, Field(ge=0, lt=2**53, description="The previous page's `next`.")] = 0
    limit: Annotated[int, Field(ge=1, le=1000)] = 100


class SubjectsPage(Page):
    find: Annotated[str, Field(max_length=MAX_ID_LENGTH, description="Part of an id, in any case.")] = ""


class AuditPage(Page):
    id: Annotated[
        str | None,
        Field(
            min_length=1,
            max_length=MAX_ID_LENGTH,
            pattern=_ID_PATTERN,
            description="Only this person's events.",
        ),
    ] = None


class VerifyForm(StrictForm):
    probe: Annotated[list[UploadFile], Field(description="Stills or clips of one capture.")] = []
    camera: Annotated[
        str | None, Field(pattern=r"^[A-Za-z0-9_.-]{0,64}$", description="In place of a probe.")
    ] = None
    timeout: Annotated[
        float | None, Field(gt=0, le=MAX_TIMEOUT_S, description="Seconds to watch the camera.")
    ] = None
    claimant: Annotated[Claimant | None, Field(description="Who in view may match.")] = None
    fmr: Annotated[float | None, Field(gt=0, lt=1, description="A stricter target false match rate.")] = None
    eyes: _Eyes = None
    region: Annotated[_FourNumbers | None, Field(description="X,Y,W,H of where the claimant is.")] = None
    start: Annotated[_Seconds | None, Field(description="Skip the clip before this second.")] = None
    end: Annotated[_Seconds | None, Field(description="Skip the clip from this second.")] = None
    aspect: Annotated[
        str | None,
        Field(pattern=r"^([0-9.]{1,6}(:[0-9.]{1,6})?)?$", description="The true shape, such as 16:9."),
    ] = None
    rotate: Annotated[int | None, Field(ge=0, le=270, multiple_of=90, description="Degrees clockwise.")] = (
        None
    )
    evidence: Annotated[bool, Field(description="Return the faces behind the verdict.")] = False
    pictures: Annotated[bool, Field(description="Return the portrait, and frames that show everyone.")] = (
        False
    )
    report: Annotated[bool, Field(description="Return the case report.")] = False
    person: Annotated[
        int | None, Field(ge=1, description="Judge only this one of the files' `seen`, from 1.")
    ] = None

    @property
    def selection(self) -> Selection:
        return Selection.of(start=self.start, end=self.end, aspect=self.aspect or None, rotate=self.rotate)

    @property
    def options(self) -> ClaimOptions:
        return {
            "fmr": self.fmr,
            "claimant": self.claimant,
            "timeout": self.timeout,
            "eyes": points(self.eyes),
            "region": _numbers(self.region),
            "start": self.start,
            "end": self.end,
            "aspect": self.aspect or None,
            "rotate": self.rotate,
        }


class CompareForm(VerifyForm):
    photo: _Photos
    face: _Face = None
    photo_eyes: _Eyes = None


def inputs(name: str, uploads: list[UploadFile]) -> list[Input]:
    """Uploads as the library takes them. A large one is in a nameless temporary file, and stays there."""
    labels = [f"the {name}"] if len(uploads) == 1 else [f"{name} {n + 1}" for n in range(len(uploads))]
    return [Input.of(label, upload.file) for label, upload in zip(labels, uploads, strict=True)]


def points(eyes: str | None) -> list[list[float]] | None:
    return [numbers[:2], numbers[2:]] if (numbers := _numbers(eyes)) else None


def _numbers(text: str | None) -> list[float] | None:
    return [float(number) for number in text.split(",")] if text else None
