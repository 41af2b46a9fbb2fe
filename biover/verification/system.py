"""A pipeline with its trained state: the object that enrols and verifies."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Unpack, cast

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
from biover.verification.claimant import Claimant
from biover.verification.decision import Decisions, decide
from biover.verification.live import LiveClaim
from biover.verification.pipeline import Pipeline
from biover.verification.probe import Observer, observe
from biover.verification.provenance import Provenance
from biover.verification.reference import check_portrait, find_portrait
from biover.verification.selection import ClaimOptions, ProbeOptions, Selection
from biover.verification.sources import Probe, is_camera, live_probe, opened_camera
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
    claimant: Claimant = field(default="nearest", repr=False)

    @functools.cached_property
    def fingerprint(self) -> str:
        return self.pipeline.fingerprint()

    @functools.cached_property
    def calibration(self) -> str:
        return self.pipeline.calibration()

    def portrait(self, photo: Source, *, eyes: ArrayLike | None = None, face: int | None = None) -> Portrait:
        """Find the holder's portrait in a photo, scan or chip file. `face` picks one of several, from 1."""
        found = find_portrait(self.pipeline, photo, eyes=eyes, face=face)
        return check_portrait(self.pipeline, found, eyes_given=eyes is not None)

    def views(self, portrait: Portrait) -> list[Face]:
        """The aligned portrait, then every view that enrolment synthesises from it."""
        return self.pipeline.augment(portrait.face)

    def enrol(
        self, *photos: "Source | Portrait", eyes: ArrayLike | None = None, face: int | None = None
    ) -> Template:
        """Make a template from photos of one person. Raises `AcquisitionError` if one has no usable face."""
        _check_count(photos, eyes, "enrol needs a photo")
        portraits = [
            photo if isinstance(photo, Portrait) else self.portrait(photo, eyes=eyes, face=face)
            for photo in photos
        ]
        features = [self.pipeline.enrol(portrait.face) for portrait in portraits]
        return Template(Features.concatenate(features), self.name, self.fingerprint)

    def verify(self, template: Template, *probes: Probe, **options: Unpack[ClaimOptions]) -> Verdict:
        """Check a claim against a still, a clip, several of one capture, or a live source."""
        return self.examine(template, *probes, **options).verdict

    def examine(self, template: Template, *probes: Probe, **options: Unpack[ClaimOptions]) -> Case:
        """`verify`, giving the capture too."""
        self._require_own(template)
        if (source := live_probe(probes)) is not None:
            return self._examine_live(template, source, options)
        fmr, claimant = options.pop("fmr", None), options.pop("claimant", None)
        if options.pop("timeout", None) is not None:
            raise InputError("a timeout is for a live source; to read only part of a clip, give an end")
        capture = self.observe(*cast(Sequence[Source], probes), **cast(ProbeOptions, options))
        return Case(self, None, capture, self.judge(template, capture, fmr=fmr, claimant=claimant))

    def _examine_live(self, template: Template, source: Probe, options: ClaimOptions) -> Case:
        rest: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        if rest.keys() & {"eyes", "start", "end"}:
            raise InputError("eye positions, start and end are for files; for a live source, give a region")
        claim = self.watch(template, **rest)
        if is_camera(source):
            with opened_camera(source) as camera:
                verdict = claim.follow_camera(camera)
        else:
            verdict = claim.follow(cast(Iterable[Source], source))
        return Case(self, None, claim.capture, verdict)

    def watch(
        self,
        template: Template,
        *,
        fmr: float | None = None,
        claimant: Claimant | None = None,
        region: Sequence[float] | None = None,
        timeout: float | None = None,
        aspect: str | float | None = None,
        rotate: int | None = None,
    ) -> LiveClaim:
        """Begin a claim whose frames the caller feeds one by one."""
        judge = functools.partial(self.judge, template, fmr=fmr, claimant=claimant)
        return LiveClaim(
            Observer(self.pipeline, Selection.of(region=region, aspect=aspect, rotate=rotate)), judge, timeout
        )

    def compare(
        self,
        photo: "Source | list[Source]",
        *probes: Probe,
        photo_eyes: ArrayLike | None = None,
        face: int | None = None,
        **options: Unpack[ClaimOptions],
    ) -> Case:
        """Enrol and verify in one call. A photo that can't be enrolled makes the verdict inconclusive."""
        photos = photo if isinstance(photo, list) else [photo]
        _check_count(photos, photo_eyes, "compare needs a photo")
        try:
            portraits = [self.portrait(source, eyes=photo_eyes, face=face) for source in photos]
            template = self.enrol(*portraits)
        except AcquisitionError as error:
            verdict = self.refuse(str(error), code=error.code, fmr=options.get("fmr"))
            # A missing or damaged file is an error, whatever the photo shows.
            files = cast(Sequence[Source], probes) if live_probe(probes) is None else []
            return Case(self, None, self.observe(*files) if files else Capture(), verdict)
        return replace(self.examine(template, *probes, **options), portrait=portraits[0])

    def observe(self, *probes: Source, **options: Unpack[ProbeOptions]) -> Capture:
        """The first half of `verify`: find the people in a probe, and extract their features."""
        _check_count(probes, options.get("eyes"), "verify needs a probe")
        return observe(self.pipeline, probes, Selection.of(**options))

    def judge(
        self,
        template: Template,
        capture: Capture,
        *,
        fmr: float | None = None,
        claimant: Claimant | None = None,
    ) -> Verdict:
        """The second half of `verify`."""
        decisions = self.decide([template], [capture], fmr=fmr, claimant=claimant)
        return verdict_of(decisions, capture, self.name, self.fingerprint, self.calibration)

    def refuse(self, reason: str, *, code: str = AcquisitionError.code, fmr: float | None = None) -> Verdict:
        """The inconclusive verdict for a claim whose reference could not be enrolled."""
        target = self.decide([], [], fmr=fmr).target_fmr
        return Verdict(
            Outcome.INCONCLUSIVE,
            reason,
            self.name,
            self.fingerprint,
            target,
            code=code,
            calibration=self.calibration,
        )

    def decide(
        self,
        templates: Sequence[Template],
        captures: Sequence[Capture],
        *,
        fmr: float | None = None,
        claimant: Claimant | None = None,
    ) -> Decisions:
        """`judge` for every pair of a trial list, as arrays."""
        for template in templates:
            self._require_own(template)
        references = [template.features for template in templates]
        return decide(
            self.pipeline,
            references,
            captures,
            self.target_fmr if fmr is None else fmr,
            claimant or self.claimant,
        )

    def to_bytes(self) -> bytes:
        header = {
            "name": self.name,
            "config": self.pipeline.config(self.target_fmr) | {"claimant": self.claimant},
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
