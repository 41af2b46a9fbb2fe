"""From a request's form, through the library, to its response. All of this runs on the worker threads."""

from collections.abc import Collection

import numpy as np

from biover.gallery import Enrolled, Gallery, rules
from biover.service import forms
from biover.service.forms import inputs, points
from biover.service.responses import (
    EventPage,
    PortraitResponse,
    SubjectPage,
    SubjectResponse,
    SystemResponse,
)
from biover.verification.system import System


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
        raise rules.unknown(id)
    return SubjectResponse(**entry.as_dict())


def amend(gallery: Gallery, id: str, form: forms.AmendForm) -> SubjectResponse:
    if form.expires is not None:
        gallery.renew(id, form.expires)
    if form.suspended is not None:
        (gallery.suspend if form.suspended else gallery.resume)(id)
    return look_up(gallery, id)


def subjects(gallery: Gallery, page: forms.SubjectsPage) -> SubjectPage:
    found = gallery.page(page.after, page.limit, page.find)
    return SubjectPage(
        subjects=[SubjectResponse(**entry.as_dict()) for entry in found.values()], next=_next(found, page)
    )


def audit(gallery: Gallery, page: forms.AuditPage) -> EventPage:
    found = gallery.audit_page(page.after, page.limit, page.id)
    return EventPage(events=list(found.values()), next=_next(found, page))


def _next(found: Collection[int], page: forms.Page) -> int | None:
    return max(found) if len(found) == page.limit else None


def portrait(gallery: Gallery, form: forms.PortraitForm) -> PortraitResponse:
    system, (photo,) = gallery.system, inputs("photo", form.photo)
    found = system.portrait(photo, eyes=points(form.eyes), face=form.face)
    return PortraitResponse.of(found, system.views(found))


def describe_system(gallery: Gallery) -> SystemResponse:
    system = gallery.system
    return SystemResponse(name=system.name, fingerprint=system.fingerprint, target_fmr=system.target_fmr)
