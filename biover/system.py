"""A pipeline with its trained state: the object that enrols and verifies."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from numpy.typing import ArrayLike

from biover import archive
from biover.capture import Capture, Selection, observe
from biover.decision import Decisions, decide
from biover.errors import InputError
from biover.faces import Face, Features
from biover.files import write_atomically
from biover.media import Source
from biover.pipeline import Pipeline
from biover.portrait import Portrait, find_portrait
from biover.provenance import Provenance
from biover.template import Template
from biover.verdict import Outcome, Verdict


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
        return find_portrait(self.pipeline, photo, eyes=eyes, face=face)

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
        self,
        template: Template,
        *probes: Source,
        fmr: float | None = None,
        eyes: ArrayLike | None = None,
        region: Sequence[float] | None = None,
        start: float | None = None,
        end: float | None = None,
    ) -> Verdict:
        """Check a claim against a still, a clip, or several of one capture."""
        self._require_own(template)
        return self.judge(
            template, self.observe(*probes, eyes=eyes, region=region, start=start, end=end), fmr=fmr
        )

    def observe(
        self,
        *probes: Source,
        eyes: ArrayLike | None = None,
        region: Sequence[float] | None = None,
        start: float | None = None,
        end: float | None = None,
    ) -> Capture:
        """The first half of `verify`: find and describe the people in a probe."""
        _check_count(probes, eyes, "verify needs a probe")
        return observe(self.pipeline, probes, Selection.of(eyes, region, start, end))

    def judge(self, template: Template, capture: Capture, *, fmr: float | None = None) -> Verdict:
        """The second half of `verify`."""
        decisions = self.decide([template], [capture], fmr=fmr)
        outcome = decisions.outcome(0, 0)
        verdict = functools.partial(
            Verdict, outcome, system=self.name, fingerprint=self.fingerprint, target_fmr=decisions.target_fmr
        )
        if not capture.tracks:
            return verdict(capture.failure, frames_lost=capture.frames_lost)
        track = capture.tracks[decisions.track[0, 0]]
        return verdict(
            decisions.doubts[0] or _explain(decisions.fmr[0, 0], decisions.target_fmr, len(capture.tracks)),
            score=_known(decisions.score[0, 0]),
            fmr=_known(decisions.fmr[0, 0]),
            log10_lr=_known(decisions.log10_lr[0, 0]),
            condition=track.features.condition,
            people=len(capture.tracks),
            box=track.box,
            span=track.span,
            frames=track.frames,
            frames_lost=capture.frames_lost,
        )

    def refuse(self, reason: str, *, fmr: float | None = None) -> Verdict:
        """The inconclusive verdict for a claim whose reference could not be enrolled."""
        target = self.decide([], [], fmr=fmr).target_fmr
        return Verdict(Outcome.INCONCLUSIVE, reason, self.name, self.fingerprint, target)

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
            "identities": [[part.stage, part.identity] for part in self.pipeline.parts],
            "fingerprint": self.fingerprint,
        }
        arrays = {
            f"{index}/{name}": array
            for index, part in enumerate(self.pipeline.parts)
            for name, array in part.state().items()
        }
        return archive.pack("trained system", header, arrays | self.provenance.to_arrays())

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


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _explain(fmr: float, target: float, people: int) -> str:
    one, many = ("stranger", "strangers") if people == 1 else ("group of strangers", "groups of strangers")
    chance = f"{fmr:.0%} of {many} score" if fmr > 0.1 else f"1 {one} in {1 / fmr:,.0f} scores"
    if fmr <= target:
        return f"at most {chance} this high, which is within the target of 1 in {1 / target:,.0f}"
    return f"{chance} this high, which is more often than the target of 1 in {1 / target:,.0f}"
