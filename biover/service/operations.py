"""From a request's form, through the library, to its answer. All of this runs on the worker threads."""

import functools
from typing import Any

import numpy as np

from biover.capture import Capture
from biover.errors import AcquisitionError
from biover.gallery import Gallery, UnknownIdError, parse_expiry
from biover.generation import FaceGenerator, encode, load_generator
from biover.service import answers, forms
from biover.service.forms import inputs, points
from biover.system import System
from biover.template import Template
from biover.verdict import Verdict


def warm_up(system: System) -> None:
    """Load the weights, so that a missing model stops the start and not the first caller."""
    noise = np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8)
    system.observe(noise)
    system.observe(noise, eyes=[[80, 90], [120, 90]])


def enrol(gallery: Gallery, id: str, form: forms.EnrolForm) -> tuple[answers.EnrolAnswer, bool]:
    """The answer, and whether the id is new."""
    enrolled = gallery.enrol(
        id,
        *inputs("photo", form.photo),
        existing=form.existing,
        expires=parse_expiry(form.expires) if form.expires else None,
        keep_portrait=form.portrait,
        eyes=points(form.eyes),
        face=form.face,
    )
    checks = [list(portrait.checks) for portrait in enrolled.portraits]
    return answers.EnrolAnswer(**enrolled.entry.as_dict(), checks=checks), enrolled.created


def look_up(gallery: Gallery, id: str) -> answers.SubjectAnswer:
    if not (entry := gallery.get(id)):
        raise UnknownIdError(f"nobody is enrolled as {id!r}; check the id")
    return answers.SubjectAnswer(**entry.as_dict())


def verify(gallery: Gallery, id: str, form: forms.VerifyForm) -> answers.VerdictAnswer:
    capture: Capture | None = None

    def judge(system: System, template: Template, _: object) -> Verdict:
        nonlocal capture
        capture = system.observe(*inputs("probe", form.probe), **form.selection())
        return system.judge(template, capture, fmr=form.fmr)

    verdict = gallery.check(id, judge)
    return answers.VerdictAnswer.of(verdict, capture if form.evidence else None)


def compare(gallery: Gallery, form: forms.CompareForm) -> answers.VerdictAnswer:
    system = gallery.system
    try:
        template = system.enrol(*inputs("photo", form.photo), eyes=points(form.photo_eyes), face=form.face)
    except AcquisitionError as error:
        return answers.VerdictAnswer.of(system.refuse(str(error), fmr=form.fmr))
    capture = system.observe(*inputs("probe", form.probe), **form.selection())
    verdict = system.judge(template, capture, fmr=form.fmr)
    return answers.VerdictAnswer.of(verdict, capture if form.evidence else None)


def portrait(gallery: Gallery, form: forms.PortraitForm) -> answers.PortraitAnswer:
    system, (photo,) = gallery.system, inputs("photo", form.photo)
    found = system.portrait(photo, eyes=points(form.eyes), face=form.face)
    views = [answers.Picture.of(face.view or "aligned", face) for face in system.views(found)]
    return answers.PortraitAnswer(image=answers.data_url(found.image), checks=list(found.checks), views=views)


def describe_system(gallery: Gallery) -> answers.SystemAnswer:
    system = gallery.system
    return answers.SystemAnswer(
        name=system.name, fingerprint=system.fingerprint, target_fmr=system.target_fmr
    )


@functools.cache
def _generator() -> FaceGenerator[Any]:
    return load_generator()


def properties() -> list[answers.PropertyAnswer]:
    return [answers.PropertyAnswer(name=one.name, levels=dict(one.levels)) for one in _generator().properties]


def composite(form: forms.CompositeForm) -> bytes:
    generator = _generator()
    sketch = generator.evolve(generator.face(form.seed), form.levels)
    return encode(generator.render(sketch, form.width).image)
