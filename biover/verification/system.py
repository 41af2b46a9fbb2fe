"""A pipeline with its trained state: the object that enrols and verifies."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from numpy.typing import ArrayLike

from biover.errors import AcquisitionError, InputError
from biover.media import Source
from biover.storage import archive
from biover.storage.files import write_atomically
from biover.toolkit.state import nest
from biover.types.capture import Capture
from biover.types.faces import Face, Features
from biover.types.portrait import Portrait
from biover.types.template import Template
from biover.types.verdict import Outcome, Verdict
from biover.verification.decision import Decisions, decide
from biover.verification.pipeline import Pipeline
from biover.verification.probe import observe
from biover.verification.provenance import Provenance
from biover.verification.reference import check_portrait, find_portrait
from biover.verification.selection import ProbeOptions, Selection
from biover.verification.verdicts import verdict_of


@dataclass(frozen=True, eq=False)
class Case:
    """A verdict with all that it rests on. Like the verdict, it is true for a match alone."""

    system: "System"
    portrait: Portrait | None
    capture: Capture
    verdict: Verdict

    def __bool__(self) -> bool:
        return bool(self.verdict)


@dataclass(frozen=True, eq=False)
class System:
    """Make one with `biover.load`. It is safe to share between threads."""

    name: str
    pipeline: Pipeline = field(repr=False)
    target_fmr: float
    provenance: Provenance = field(repr=False)

    @functools.cached_property
    def fingerprint(self) -> str:
        return self.pipeline.fingerprint()

    def portrait(self, photo: Source, *, eyes: ArrayLike | None = None, face: int | None = None) -> Portrait:
        """Find the holder's portrait in a photo, scan or chip file. `face` picks one of several, from 1."""
        found = find_portrait(self.pipeline, photo, eyes=eyes, face=face)
        return check_portrait(self.pipeline, found, eyes_given=eyes is not None)

    def views(self, portrait: Portrait) -> list[Face]:
        """The aligned portrait, then every view that enrolment synthesises from it."""
        return self.pipeline.augment(portrait.face)

    def enrol(
        self, *photos: Source | Portrait, eyes: ArrayLike | None = None, face: int | None = None
    ) -> Template:
        """Make a template from photos of one person. Raises `AcquisitionError` if one has no usable face."""
        _check_count(photos, eyes, "enrol needs a photo")
        portraits = [
            photo if isinstance(photo, Portrait) else self.portrait(photo, eyes=eyes, face=face)
            for photo in photos
        ]
        features = [self.pipeline.extract(self.views(portrait)) for portrait in portraits]
        return Template(Features.concatenate(features), self.name, self.fingerprint)

    def verify(
        self, template: Template, *probes: Source, fmr: float | None = None, **options: Unpack[ProbeOptions]
    ) -> Verdict:
        """Check a claim against a still, a clip, or several of one capture."""
        self._require_own(template)
        return self.judge(template, self.observe(*probes, **options), fmr=fmr)

    def compare(
        self,
        photo: Source | list[Source],
        *probes: Source,
        fmr: float | None = None,
        photo_eyes: ArrayLike | None = None,
        face: int | None = None,
        **options: Unpack[ProbeOptions],
    ) -> Case:
        """Enrol and verify in one call. A photo that can't be enrolled makes the verdict inconclusive."""
        photos = photo if isinstance(photo, list) else [photo]
        _check_count(photos, photo_eyes, "compare needs a photo")
        try:
            portraits = [self.portrait(source, eyes=photo_eyes, face=face) for source in photos]
            template = self.enrol(*portraits)
        except AcquisitionError as error:
            # A missing or damaged probe is an error, whatever the photo shows.
            capture = self.observe(*probes, **options)
            return Case(self, None, capture, self.refuse(str(error), code=error.code, fmr=fmr))
        capture = self.observe(*probes, **options)
        return Case(self, portraits[0], capture, self.judge(template, capture, fmr=fmr))

    def observe(self, *probes: Source, **options: Unpack[ProbeOptions]) -> Capture:
        """The first half of `verify`: find the people in a probe, and extract their features."""
        _check_count(probes, options.get("eyes"), "verify needs a probe")
        return observe(self.pipeline, probes, Selection.of(**options))

    def judge(self, template: Template, capture: Capture, *, fmr: float | None = None) -> Verdict:
        """The second half of `verify`."""
        return verdict_of(self.decide([template], [capture], fmr=fmr), capture, self.name, self.fingerprint)

    def refuse(self, reason: str, *, code: str = AcquisitionError.code, fmr: float | None = None) -> Verdict:
        """The inconclusive verdict for a claim whose reference could not be enrolled."""
        target = self.decide([], [], fmr=fmr).target_fmr
        return Verdict(Outcome.INCONCLUSIVE, reason, self.name, self.fingerprint, target, code=code)

    def decide(
        self, templates: Sequence[Template], captures: Sequence[Capture], *, fmr: float | None = None
    ) -> Decisions:
        """`judge` for every pair of a trial list, as arrays."""
        for template in templates:
            self._require_own(template)
        references = [template.features for template in templates]
        return decide(self.pipeline, references, captures, self.target_fmr if fmr is None else fmr)

    def to_bytes(self) -> bytes:
        header = {
            "name": self.name,
            "config": self.pipeline.config(self.target_fmr),
            "identities": [[component.stage, component.identity] for component in self.pipeline.saved],
            "fingerprint": self.fingerprint,
        }
        arrays: dict[str, Any] = self.provenance.to_arrays()
        for index, component in enumerate(self.pipeline.saved):
            arrays |= nest(index, component.state())
        return archive.pack("trained system", header, arrays)

    def save(self, path: str | PathLike[str]) -> None:
        write_atomically(Path(path), self.to_bytes())

    def _require_own(self, template: object) -> None:
        if not isinstance(template, Template):
            raise InputError(
                f"a claim starts with a Template, not a {type(template).__name__}; "
                "get one from `enrol(photo)` or `Template.load(path)`"
            )
        template.require(self.name, self.fingerprint)


def _check_count(sources: Sequence[object], eyes: ArrayLike | None, missing: str) -> None:
    if not sources:
        raise InputError(missing)
    if eyes is not None and len(sources) > 1:
        raise InputError("eye positions belong to one picture; give one picture, or leave them out")
