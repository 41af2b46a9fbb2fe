"""What the routers under /v1 share: their failures, and the parameters that give a route its call."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request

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


def failures(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Failure, "description": _REASONS[status]} for status in statuses}


async def _call(request: Request) -> Call:
    return Call(request.app.state.service, request)


async def _grant(request: Request) -> Grant:
    return request.scope["biover.grant"]


Caller = Annotated[Grant, Depends(_grant)]
Served = Annotated[Call, Depends(_call)]


def v1_router() -> APIRouter:
    return APIRouter(prefix="/v1", responses=failures(400, 401, 403, 408, 413, 422, 429, 500, 503, 504))
