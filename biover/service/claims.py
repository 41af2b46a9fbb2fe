"""From the form of a verification or a comparison to its verdict. This runs on the worker threads."""

from collections.abc import Sequence
from typing import Any

from fastapi import UploadFile
from starlette.exceptions import HTTPException

from biover.errors import InputError
from biover.gallery import Gallery
from biover.media import Input, Source
from biover.media.camera import Camera
from biover.rendering.case.report import case_report
from biover.service import forms
from biover.service.forms import inputs, points
from biover.service.responses import VerdictResponse
from biover.service.scenes import RecordedCamera, marked_frames, read_shots
from biover.service.tokens import Grant
from biover.types.template import Template
from biover.verification.choice import judge_person
from biover.verification.sources import Probe
from biover.verification.system import Case, System

_STRICTNESS = {"any": 0, "nearest": 1, "only": 2}


def verify(
    gallery: Gallery, id: str, form: forms.VerifyForm, camera: Camera | None, grant: Grant
) -> VerdictResponse:
    _require_allowed(gallery.system, form, camera, grant)
    # A portrait is enough to print a face that matches, so a door's token never gets one.
    portrait = (form.pictures or form.report) and not grant.verify_only
    probes = _probes(form, camera)
    case = gallery.examine(
        id, *probes, portrait=portrait, caller=grant.name, person=form.person, **form.options
    )
    response = _response(case, form, probes)
    if form.report:
        response.report = _report(case, gallery.reference(id).template, form, camera, id=id)
    return response


def compare(
    gallery: Gallery, form: forms.CompareForm, camera: Camera | None, grant: Grant
) -> VerdictResponse:
    system = gallery.system
    _require_allowed(system, form, camera, grant)
    photos, eyes, probes = inputs("photo", form.photo), points(form.photo_eyes), _probes(form, camera)
    case = system.compare([*photos], *probes, photo_eyes=eyes, face=form.face, **form.options)
    if form.person and case.portrait:
        case = judge_person(case, system.enrol(*photos, eyes=eyes, face=form.face), form.person, form.fmr)
    response = _response(case, form, probes)
    if form.report:
        response.report = _report(case, _named(form.photo), form, camera, photo_eyes=eyes, face=form.face)
    return response


def _require_allowed(system: System, form: forms.VerifyForm, camera: Camera | None, grant: Grant) -> None:
    """Whoever holds a door's token must not be able to make a stranger match, or to watch the door."""
    if form.fmr is not None and form.fmr > system.target_fmr:
        problem = f"fmr may tighten the service's target of {system.target_fmr:g}, and not loosen it"
        raise InputError(problem, code="too_loose")
    if grant.verify_only and form.claimant and _STRICTNESS[form.claimant] < _STRICTNESS[system.claimant]:
        raise InputError(f"this token may not loosen the claimant rule {system.claimant!r}", code="too_loose")
    if camera and form.pictures and grant.verify_only:
        raise HTTPException(403, "this token may not see a camera's pictures; leave out pictures")
    if form.report and grant.verify_only:
        raise HTTPException(403, "this token may only verify and compare; leave out report")
    if camera and form.person:
        raise InputError("a camera never shows the same people twice; give a region in place of person")


def _probes(form: forms.VerifyForm, camera: Camera | None) -> list[Probe]:
    if camera:
        return [RecordedCamera(camera, form.selection) if form.pictures else camera]
    return [*inputs("probe", form.probe)]


def _response(case: Case, form: forms.VerifyForm, probes: Sequence[Probe]) -> VerdictResponse:
    response = VerdictResponse.of(case, form.evidence)
    if form.pictures:
        if isinstance(probes[0], RecordedCamera):
            shots = probes[0].shots
        else:
            shots = read_shots(inputs("probe", form.probe), form.selection, marked_frames(case))
        response.add_pictures(case, shots)
    return response


def _report(
    case: Case,
    reference: "Template | list[Source]",
    form: forms.VerifyForm,
    camera: Camera | None,
    **given: Any,
) -> str:
    probes: Sequence[Probe] = [camera] if camera else _named(form.probe)
    given |= {**form.options, "person": form.person}
    return case_report(case, reference, *probes, **given)


def _named(uploads: list[UploadFile]) -> "list[Source]":
    """A report names each file. Nothing else does, so that no error can quote a name."""
    return [Input.of(upload.filename or "an upload", upload.file) for upload in uploads]
