"""From a request's form, through the library, to its response. All of this runs on the worker threads."""

from collections.abc import Collection

import numpy as np

from biover.errors import InputError
from biover.gallery import Enrolled, Gallery, UnknownIdError
from biover.media.camera import Camera
from biover.service import forms
from biover.service.forms import inputs, points
from biover.service.responses import (
    EventPage,
    PortraitResponse,
    SubjectPage,
    SubjectResponse,
    SystemResponse,
    VerdictResponse,
)
from biover.service.tokens import Grant
from biover.verification.sources import Probe
from biover.verification.system import System

_STRICTNESS = {"any": 0, "nearest": 1, "only": 2}


def warm_up(system: System) -> None:
    """Load the weights, so that a missing model stops the start and not the first caller."""
    noise = np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8)
    system.observe(noise)
    system.observe(noise, eyes=[[80, 90], [120, 90]])


def enrol(gallery: Gallery, id: str, form: forms.EnrolForm) -> Enrolled:
    return gallery.enrol(
        id,
        *inputs("photo", form.photo),
        existing=form.existing,
        expires=form.expires or None,
        keep_portrait=form.portrait,
        eyes=points(form.eyes),
        face=form.face,
        force=form.force,
    )


def look_up(gallery: Gallery, id: str) -> SubjectResponse:
    if not (entry := gallery.get(id)):
        raise UnknownIdError(f"nobody is enrolled as {id!r}")
    return SubjectResponse(**entry.as_dict())


def amend(gallery: Gallery, id: str, form: forms.AmendForm) -> SubjectResponse:
    if form.expires is not None:
        gallery.renew(id, form.expires)
    if form.suspended is not None:
        (gallery.suspend if form.suspended else gallery.resume)(id)
    return look_up(gallery, id)


def subjects(gallery: Gallery, page: forms.Page) -> SubjectPage:
    found = gallery.page(page.after, page.limit)
    return SubjectPage(
        subjects=[SubjectResponse(**entry.as_dict()) for entry in found.values()], next=_next(found, page)
    )


def audit(gallery: Gallery, page: forms.AuditPage) -> EventPage:
    found = gallery.audit_page(page.after, page.limit, page.id)
    return EventPage(events=list(found.values()), next=_next(found, page))


def _next(found: Collection[int], page: forms.Page) -> int | None:
    return max(found) if len(found) == page.limit else None


def verify(
    gallery: Gallery, id: str, form: forms.VerifyForm, camera: Camera | None, grant: Grant
) -> VerdictResponse:
    _require_no_looser(gallery.system, form, grant)
    case = gallery.examine(id, *_probes(form, camera), portrait=False, caller=grant.name, **form.options)
    return VerdictResponse.of(case, form.evidence)


def compare(
    gallery: Gallery, form: forms.CompareForm, camera: Camera | None, grant: Grant
) -> VerdictResponse:
    _require_no_looser(gallery.system, form, grant)
    photos, eyes = inputs("photo", form.photo), points(form.photo_eyes)
    case = gallery.system.compare(
        [*photos], *_probes(form, camera), photo_eyes=eyes, face=form.face, **form.options
    )
    return VerdictResponse.of(case, form.evidence)


def _require_no_looser(system: System, form: forms.VerifyForm, grant: Grant) -> None:
    """Whoever holds a door's token must not be able to make a stranger match."""
    if form.fmr is not None and form.fmr > system.target_fmr:
        problem = f"fmr may tighten the service's target of {system.target_fmr:g}, and not loosen it"
        raise InputError(problem, code="too_loose")
    if grant.verify_only and form.claimant and _STRICTNESS[form.claimant] < _STRICTNESS[system.claimant]:
        raise InputError(f"this token may not loosen the claimant rule {system.claimant!r}", code="too_loose")


def _probes(form: forms.VerifyForm, camera: Camera | None) -> list[Probe]:
    return [camera] if camera else [*inputs("probe", form.probe)]


def portrait(gallery: Gallery, form: forms.PortraitForm) -> PortraitResponse:
    system, (photo,) = gallery.system, inputs("photo", form.photo)
    found = system.portrait(photo, eyes=points(form.eyes), face=form.face)
    return PortraitResponse.of(found, system.views(found))


def describe_system(gallery: Gallery) -> SystemResponse:
    system = gallery.system
    return SystemResponse(name=system.name, fingerprint=system.fingerprint, target_fmr=system.target_fmr)
