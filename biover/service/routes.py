"""The routes under /v1."""

import functools
from typing import Annotated

from fastapi import Query, Response

from biover.service import claims, forms, operations, responses
from biover.service.cameras import chosen_camera
from biover.service.routing import Caller, Multipart, Served, failures, v1_router

router = v1_router()


@router.get("/subjects")
async def list_subjects(page: Annotated[forms.SubjectsPage, Query()], call: Served) -> responses.SubjectPage:
    """Everyone, or those whose id holds `find`, in the order of enrolment."""
    return await call.run(operations.subjects, call.gallery, page)


@router.get("/audit", responses=failures(404))
async def audit(page: Annotated[forms.AuditPage, Query()], call: Served) -> responses.EventPage:
    """The audit trail, oldest first."""
    return await call.run(operations.audit, call.gallery, page)


@router.put(
    "/subjects/{id:subject}",
    status_code=201,
    responses={200: {"model": responses.EnrolResponse, "description": "Added to, or replaced."}}
    | failures(404, 409),
)
async def enrol(
    id: forms.Id, form: Annotated[forms.EnrolForm, Multipart], response: Response, call: Served
) -> responses.EnrolResponse:
    """Enrol a person from their passport."""
    enrolled = await call.run(operations.enrol, call.gallery, id, form)
    response.status_code = 201 if enrolled.created else 200
    return responses.EnrolResponse.of(enrolled)


@router.get("/subjects/{id:subject}", responses=failures(404))
async def look_up(id: forms.Id, call: Served) -> responses.SubjectResponse:
    """When a person was enrolled, and until when."""
    return await call.run(operations.look_up, call.gallery, id)


@router.patch("/subjects/{id:subject}", responses=failures(404))
async def amend(id: forms.Id, form: forms.AmendForm, call: Served) -> responses.SubjectResponse:
    """Renew, suspend or resume an enrolment, without the photo."""
    return await call.run(operations.amend, call.gallery, id, form)


@router.delete("/subjects/{id:subject}", status_code=204, responses=failures(404))
async def erase(id: forms.Id, call: Served) -> None:
    """Erase a person for good."""
    await call.run(call.gallery.erase, id)


# Not under /subjects, where "ann/portrait" is somebody's id.
@router.get(
    "/portraits/{id:subject}",
    response_class=Response,
    responses={200: {"content": {"image/jpeg": {}}}} | failures(404),
)
async def enrolled_portrait(id: forms.Id, call: Served, grant: Caller) -> Response:
    """The portrait that a person was enrolled from. The audit trail records who saw it."""
    jpeg = await call.run(functools.partial(call.gallery.portrait, id, caller=grant.name))
    return Response(jpeg, media_type="image/jpeg")


@router.post("/subjects/{id:subject}/verify", responses=failures(404), response_model_exclude_unset=True)
async def verify(
    id: forms.Id, form: Annotated[forms.VerifyForm, Multipart], call: Served, grant: Caller
) -> responses.VerdictResponse:
    """Check the claim to be this person. Every verdict is a 200: read its `outcome`."""
    camera = chosen_camera(call.service.cameras, grant, form.camera or None, bool(form.probe))
    return await call.verdict(claims.verify, id, form, camera, grant)


@router.post("/compare", response_model_exclude_unset=True)
async def compare(
    form: Annotated[forms.CompareForm, Multipart], call: Served, grant: Caller
) -> responses.VerdictResponse:
    """Check a probe against a photo, and store nothing. Every verdict is a 200: read its `outcome`."""
    camera = chosen_camera(call.service.cameras, grant, form.camera or None, bool(form.probe))
    return await call.verdict(claims.compare, form, camera, grant)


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


@router.get("/access")
async def access(call: Served, grant: Caller) -> responses.AccessResponse:
    """What the caller's token may do, and with which cameras."""
    return responses.AccessResponse(
        name=grant.name,
        verify_only=grant.verify_only,
        cameras=[name for name in call.service.cameras if grant.camera in (None, name)],
        uploads=not grant.camera,
        max_mb=call.service.limits.megabytes,
    )
