"""From a request's form, through the library, to its response. All of this runs on the worker threads."""

import functools
from typing import Any

import numpy as np

from biover.gallery import Enrolled, Gallery, UnknownIdError
from biover.generation import FaceGenerator, load_generator
from biover.media.camera import Camera
from biover.rendering.encoding import encode
from biover.service import forms
from biover.service.forms import inputs, points
from biover.service.responses import (
    PortraitResponse,
    PropertyResponse,
    SubjectResponse,
    SystemResponse,
    VerdictResponse,
)
from biover.verification.sources import Probe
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
    )


def look_up(gallery: Gallery, id: str) -> SubjectResponse:
    if not (entry := gallery.get(id)):
        raise UnknownIdError(f"nobody is enrolled as {id!r}")
    return SubjectResponse(**entry.as_dict())


def verify(
    gallery: Gallery, id: str, form: forms.VerifyForm, camera: Camera | None, caller: str
) -> VerdictResponse:
    case = gallery.examine(id, *_probes(form, camera), portrait=False, caller=caller, **form.options)
    return VerdictResponse.of(case, form.evidence)


def compare(gallery: Gallery, form: forms.CompareForm, camera: Camera | None) -> VerdictResponse:
    photos, eyes = inputs("photo", form.photo), points(form.photo_eyes)
    case = gallery.system.compare(
        [*photos], *_probes(form, camera), photo_eyes=eyes, face=form.face, **form.options
    )
    return VerdictResponse.of(case, form.evidence)


def _probes(form: forms.VerifyForm, camera: Camera | None) -> list[Probe]:
    return [camera] if camera else [*inputs("probe", form.probe)]


def portrait(gallery: Gallery, form: forms.PortraitForm) -> PortraitResponse:
    system, (photo,) = gallery.system, inputs("photo", form.photo)
    found = system.portrait(photo, eyes=points(form.eyes), face=form.face)
    return PortraitResponse.of(found, system.views(found))


def describe_system(gallery: Gallery) -> SystemResponse:
    system = gallery.system
    return SystemResponse(name=system.name, fingerprint=system.fingerprint, target_fmr=system.target_fmr)


@functools.cache
def _generator() -> FaceGenerator[Any]:
    return load_generator()


def properties() -> list[PropertyResponse]:
    return [PropertyResponse(name=trait.name, levels=dict(trait.levels)) for trait in _generator().properties]


def composite(form: forms.CompositeForm) -> bytes:
    generator = _generator()
    sketch = generator.evolve(generator.face(form.seed), form.levels)
    return encode(generator.render(sketch, form.width).image)
