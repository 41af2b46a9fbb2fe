"""Every error as one JSON object, of the shape that the command line prints with `--json`."""

import logging
import traceback
from collections.abc import Mapping, Sequence
from typing import Literal

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.routing import compile_path

from biover.errors import AcquisitionError, BioverError, CameraError, InputError, TemplateError
from biover.gallery import GalleryError, IdExistsError, UnknownIdError

log = logging.getLogger("biover.service")

#: The first that fits counts. Any other error is the server's own: a plugin, a model file or the config.
_STATUS: Mapping[type[BioverError], int] = {
    UnknownIdError: 404,
    IdExistsError: 409,
    CameraError: 503,
    InputError: 422,
    AcquisitionError: 422,
    GalleryError: 503,
    TemplateError: 503,
}
#: What an HTTP client can do about it, by the library's code.
_ADVICE = {
    "too_many_people": "say where the claimant is with region, start or end",
    "ambiguous_reference": "send it as face",
    "no_such_face": "send it as face",
    "unknown_id": "check the id, or enrol them",
    "expired": "renew it with PATCH, or send a new expires with existing=replace",
    "suspended": "resume it with PATCH",
    "different_person": "if it is the same person, send force=true",
    "id_exists": "send existing=add for a further photo, or existing=replace",
    "nobody_to_add_to": "check the id, or leave out existing=add",
}
_PATTERNS = {
    "aspect": "a shape such as 16:9",
    "id": "printable text, and not blank",
    "camera": "the name of one of the service's cameras",
}
#: The code of a request that never reached the library.
_CODES = {
    401: "unauthorised",
    403: "forbidden",
    404: "no_such_route",
    405: "no_such_route",
    408: "upload_stalled",
    413: "upload_too_large",
    429: "rate_limited",
    500: "internal_error",
    503: "busy",
    504: "time_limit",
}


class Failure(BaseModel):
    outcome: Literal["error"] = "error"
    code: str
    score: None = None
    fmr: None = None
    reason: str


def advised(code: str, reason: str) -> str:
    return f"{reason}; {_ADVICE[code]}" if code in _ADVICE else reason


def failure(
    status: int, reason: str, headers: Mapping[str, str] | None = None, code: str | None = None
) -> JSONResponse:
    printable = reason.encode(errors="backslashreplace").decode()
    body = Failure(code=code or _CODES.get(status, InputError.code), reason=printable)
    return JSONResponse(body.model_dump(), status, headers)


def log_place(error: BaseException) -> None:
    """Log an error's type and where it arose. Its own words may quote an id or a vector."""
    log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)[-5:]))


def handle_failures(app: FastAPI) -> None:
    app.exception_handler(BioverError)(_from_library)
    app.exception_handler(RequestValidationError)(_from_validation)
    app.exception_handler(HTTPException)(_from_framework)


async def _from_library(_: Request, error: BioverError) -> JSONResponse:
    status = next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 500)
    if status >= 500 and not isinstance(error, CameraError):  # a camera that is down is no fault in the code
        log_place(error.__cause__ or error)
    return failure(status, advised(error.code, str(error)), code=error.code)


async def _from_validation(_: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer would echo the input, uploads and all."""
    faults = [(_field(fault["loc"]), fault) for fault in error.errors()]
    for field, fault in faults:
        if not field.isprintable():  # a file that was sent as a form, as by `curl --data-binary`
            return failure(422, "a file must be uploaded as multipart/form-data, or posted as image/jpeg")
        if field in ("photo", "probe") and fault["type"] in ("missing", "value_error"):
            return failure(
                422, f"{field} must be a file, uploaded as multipart/form-data; not a URL or a path"
            )
    field, fault = faults[0]
    if fault["type"] == "string_pattern_mismatch":
        return failure(
            422, f"{field}: must be {_PATTERNS.get(field, 'four numbers with commas between them')}"
        )
    problem = "there is no such field" if fault["type"] == "extra_forbidden" else fault["msg"].lower()
    return failure(422, f"{field}: {problem}; see /openapi.json")


def _field(location: Sequence[str | int]) -> str:
    return ".".join(part for part in location[1:] if isinstance(part, str))[:60] or "the body"


async def _from_framework(request: Request, error: HTTPException) -> JSONResponse:
    if error.status_code == 404:
        return failure(404, "there is no such route; /openapi.json lists them")
    # Starlette names the methods of one route, though a path may have several.
    if error.status_code == 405 and (methods := ", ".join(_methods(request))):
        return failure(405, f"this route takes {methods}; see /openapi.json", {"Allow": methods})
    return failure(error.status_code, error.detail, error.headers)


def _methods(request: Request) -> list[str]:
    paths = request.app.openapi()["paths"]
    patterns = {path: compile_path(path.replace("{id}", "{id:subject}"))[0] for path in paths}
    fitting = [path for path in paths if patterns[path].match(request.scope["path"])]
    return [method.upper() for path in fitting for method in paths[path]]
