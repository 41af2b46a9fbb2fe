"""The routes under /v1."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Query, Request, Response

from biover.service import forms, operations, responses
from biover.service.cameras import chosen_camera
from biover.service.failures import Failure
from biover.service.service import Call
from biover.service.tokens import Grant

Multipart = Form(media_type="multipart/form-data")

_REASONS = {
    400: "The body can't be parsed.",
    401: "The token is missing, wrong or revoked.",
    403: "The token may only verify.",
    404: "Nobody is enrolled under the id, or the enrolment has expired or is suspended.",
    408: "The upload stalled.",
    409: "The id is already enrolled.",
    413: "The upload is too large.",
    422: "A field or file can't be used.",
    429: "The token is past its rate. See Retry-After.",
    500: "A plugin or the service failed.",
    503: "The service is busy, or the gallery or camera is unavailable.",
    504: "The request is past the time limit.",
}


def _failures(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Failure, "description": _REASONS[status]} for status in statuses}


async def _call(request: Request) -> Call:
    return Call(request.app.state.service, request)


async def _grant(request: Request) -> Grant:
    return request.scope["biover.grant"]


Caller = Annotated[Grant, Depends(_grant)]
Served = Annotated[Call, Depends(_call)]
router = APIRouter(prefix="/v1", responses=_failures(400, 401, 403, 408, 413, 422, 429, 500, 503, 504))


@router.get("/subjects")
async def list_subjects(page: Annotated[forms.Page, Query()], call: Served) -> responses.SubjectPage:
    """Everyone, in the order of enrolment."""
    return await call.run(operations.subjects, call.gallery, page)


@router.get("/audit", responses=_failures(404))
async def audit(page: Annotated[forms.AuditPage, Query()], call: Served) -> responses.EventPage:
    """The audit trail, oldest first."""
    return await call.run(operations.audit, call.gallery, page)


@router.put(
    "/subjects/{id:subject}",
    status_code=201,
    responses={200: {"model": responses.EnrolResponse, "description": "Added to, or replaced."}}
    | _failures(404, 409),
)
async def enrol(
    id: forms.Id, form: Annotated[forms.EnrolForm, Multipart], response: Response, call: Served
) -> responses.EnrolResponse:
    """Enrol a person from their passport."""
    enrolled = await call.run(operations.enrol, call.gallery, id, form)
    response.status_code = 201 if enrolled.created else 200
    return responses.EnrolResponse.of(enrolled)


@router.get("/subjects/{id:subject}", responses=_failures(404))
async def look_up(id: forms.Id, call: Served) -> responses.SubjectResponse:
    """When a person was enrolled, and until when."""
    return await call.run(operations.look_up, call.gallery, id)


@router.patch("/subjects/{id:subject}", responses=_failures(404))
async def amend(id: forms.Id, form: forms.AmendForm, call: Served) -> responses.SubjectResponse:
    """Renew, suspend or resume an enrolment, without the photo."""
    return await call.run(operations.amend, call.gallery, id, form)


@router.delete("/subjects/{id:subject}", status_code=204, responses=_failures(404))
async def erase(id: forms.Id, call: Served) -> None:
    """Erase a person for good."""
    await call.run(call.gallery.erase, id)


@router.post("/subjects/{id:subject}/verify", responses=_failures(404), response_model_exclude_unset=True)
async def verify(
    id: forms.Id, form: Annotated[forms.VerifyForm, Multipart], call: Served, grant: Caller
) -> responses.VerdictResponse:
    """Check the claim to be this person. Every verdict is a 200: read its `outcome`."""
    camera = chosen_camera(call.service.cameras, grant, form.camera or None, bool(form.probe))
    return await call.verdict(operations.verify, id, form, camera, grant)


@router.post("/compare", response_model_exclude_unset=True)
async def compare(
    form: Annotated[forms.CompareForm, Multipart], call: Served, grant: Caller
) -> responses.VerdictResponse:
    """Check a probe against a photo, and store nothing. Every verdict is a 200: read its `outcome`."""
    camera = chosen_camera(call.service.cameras, grant, form.camera or None, bool(form.probe))
    return await call.verdict(operations.compare, form, camera, grant)


@router.post("/portrait")
async def portrait(
    form: Annotated[forms.PortraitForm, Multipart], call: Served
) -> responses.PortraitResponse:
    """Show the portrait, its check and the views that enrolment would make, and store nothing."""
    return await call.run(operations.portrait, call.gallery, form)


@router.get("/system")
async def system(call: Served) -> responses.SystemResponse:
    """The system that decides here."""
    return await call.run(operations.describe_system, call.gallery)


@router.get("/composite")
async def properties(call: Served) -> list[responses.PropertyResponse]:
    """The properties that a composite can move along."""
    return await call.run(operations.properties)


@router.post("/composite", response_class=Response, responses={200: {"content": {"image/png": {}}}})
async def composite(form: forms.CompositeForm, call: Served) -> Response:
    """Draw the face of a person who does not exist."""
    return Response(await call.run(operations.composite, form), media_type="image/png")
