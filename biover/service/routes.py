"""The routes under /v1. Each hands its work to a worker thread, so that the event loop can always refuse."""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Form, Request, Response

from biover.gallery import Gallery
from biover.media.camera import Camera
from biover.service import forms, operations, responses
from biover.service.cameras import chosen_camera
from biover.service.failures import Failure
from biover.service.monitor import Metrics
from biover.service.tokens import Grant

Result = TypeVar("Result")
Multipart = Form(media_type="multipart/form-data")

_REASONS = {
    400: "The body can't be parsed.",
    401: "The token is missing, wrong or revoked.",
    403: "The token may only verify.",
    404: "Nobody is enrolled under the id, or the enrolment has expired.",
    408: "The upload stalled.",
    409: "The id is already enrolled.",
    413: "The upload is too large.",
    422: "A field or file can't be used.",
    429: "The token is past its rate. See Retry-After.",
    500: "A plugin or the service failed.",
    503: "The service is busy, or the gallery or camera is unavailable.",
}


@dataclass(frozen=True)
class Service:
    gallery: Gallery
    workers: Executor
    metrics: Metrics
    cameras: Mapping[str, Camera]

    async def run(self, job: Callable[..., Result], *arguments: object) -> Result:
        return await asyncio.wrap_future(self.workers.submit(job, *arguments))

    async def verdict(
        self, job: Callable[..., responses.VerdictResponse], *arguments: object
    ) -> responses.VerdictResponse:
        answer = await self.run(job, self.gallery, *arguments)
        self.metrics.verdicts.labels(answer.outcome.value).inc()
        return answer


def _failures(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Failure, "description": _REASONS[status]} for status in statuses}


async def _service(request: Request) -> Service:
    return request.app.state.service


async def _grant(request: Request) -> Grant:
    return request.scope["biover.grant"]


Caller = Annotated[Grant, Depends(_grant)]
Served = Annotated[Service, Depends(_service)]
router = APIRouter(prefix="/v1", responses=_failures(400, 401, 403, 408, 413, 422, 429, 500, 503))


@router.put(
    "/subjects/{id:subject}",
    status_code=201,
    responses={200: {"model": responses.EnrolResponse, "description": "Added to, or replaced."}}
    | _failures(404, 409),
)
async def enrol(
    id: forms.Id, form: Annotated[forms.EnrolForm, Multipart], response: Response, service: Served
) -> responses.EnrolResponse:
    """Enrol a person from their passport."""
    enrolled = await service.run(operations.enrol, service.gallery, id, form)
    response.status_code = 201 if enrolled.created else 200
    return responses.EnrolResponse.of(enrolled)


@router.get("/subjects/{id:subject}", responses=_failures(404))
async def look_up(id: forms.Id, service: Served) -> responses.SubjectResponse:
    """When a person was enrolled, and until when."""
    return await service.run(operations.look_up, service.gallery, id)


@router.delete("/subjects/{id:subject}", status_code=204, responses=_failures(404))
async def erase(id: forms.Id, service: Served) -> None:
    """Erase a person for good."""
    await service.run(service.gallery.erase, id)


@router.post("/subjects/{id:subject}/verify", responses=_failures(404), response_model_exclude_unset=True)
async def verify(
    id: forms.Id, form: Annotated[forms.VerifyForm, Multipart], service: Served, grant: Caller
) -> responses.VerdictResponse:
    """Check the claim to be this person. Every verdict is a 200: read its `outcome`."""
    camera = chosen_camera(service.cameras, grant, form.camera or None, bool(form.probe))
    return await service.verdict(operations.verify, id, form, camera, grant.name)


@router.post("/compare", response_model_exclude_unset=True)
async def compare(
    form: Annotated[forms.CompareForm, Multipart], service: Served, grant: Caller
) -> responses.VerdictResponse:
    """Check a probe against a photo, and store nothing. Every verdict is a 200: read its `outcome`."""
    camera = chosen_camera(service.cameras, grant, form.camera or None, bool(form.probe))
    return await service.verdict(operations.compare, form, camera)


@router.post("/portrait")
async def portrait(
    form: Annotated[forms.PortraitForm, Multipart], service: Served
) -> responses.PortraitResponse:
    """Show the portrait, its check and the views that enrolment would make, and store nothing."""
    return await service.run(operations.portrait, service.gallery, form)


@router.get("/system")
async def system(service: Served) -> responses.SystemResponse:
    """The system that decides here."""
    return await service.run(operations.describe_system, service.gallery)


@router.get("/composite")
async def properties(service: Served) -> list[responses.PropertyResponse]:
    """The properties that a composite can move along."""
    return await service.run(operations.properties)


@router.post("/composite", response_class=Response, responses={200: {"content": {"image/png": {}}}})
async def composite(form: forms.CompositeForm, service: Served) -> Response:
    """Draw the face of a person who does not exist."""
    return Response(await service.run(operations.composite, form), media_type="image/png")
