"""The stages of one system, each held to its contract, so that no plugin's fault becomes a match."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from biover.components.contracts import (
    Assessment,
    Linker,
    Measurer,
    Partitioned,
    Preloader,
    ProbeExtractor,
    Sweeper,
)
from biover.components.hooks import Stage
from biover.components.instance import ComponentInstance
from biover.components.stages import PIPELINE
from biover.errors import AcquisitionError, BioverError
from biover.storage import archive
from biover.toolkit.cancellation import stop_if_asked
from biover.types.capture import Presentation
from biover.types.faces import Condition, Detection, Face, Features, Floats, Image, Measures
from biover.types.verdict import Refusal
from biover.verification import results
from biover.verification.lineage import SAME_TEMPLATES

MAX_PEOPLE = 50
ONE_PERSON_FMR = 0.001


class Pipeline:
    def __init__(self, components: Sequence[ComponentInstance]) -> None:
        """`components` are in the order of the stages."""
        self.components = components
        #: Those that a saved system names.
        self.saved = [part for part in components if not (PIPELINE[part.stage].implied and part.is_default)]
        (self.detector,), (self.aligner,) = self.of("detect"), self.of("align")
        (self.portrait_finder,), (self.tracker,) = self.of("portrait"), self.of("track")
        self.augmenters, self.checkers = self.of("augment"), self.of("check")
        (self.extractor,), (self.scorer,) = self.of("extract"), self.of("score")
        (self.normaliser,), (self.decider,) = self.of("normalise"), self.of("decide")
        # Asked once, since testing for a protocol is slow.
        self._search_quickly = "sweep" if isinstance(self.detector.instance, Sweeper) else "detect"
        self._reads_probes = isinstance(self.extractor.instance, ProbeExtractor)
        self._links = isinstance(self.scorer.instance, Linker)
        self._measures = isinstance(self.extractor.instance, Measurer)
        self._to_preload = isinstance(self.extractor.instance, Preloader)

    def of(self, stage: Stage) -> list[ComponentInstance]:
        return [component for component in self.components if component.stage == stage]

    def replaced(self, stage: Stage, *components: ComponentInstance) -> "Pipeline":
        """A pipeline with these in place of the stage's components. It shares the others."""
        chosen = [components if name == stage else self.of(name) for name in PIPELINE]
        return Pipeline([component for group in chosen for component in group])

    def config(self, fmr: float) -> dict[str, Any]:
        """The config that builds this pipeline again, with every default filled in."""
        config: dict[str, Any] = {}
        for stage, info in PIPELINE.items():
            *parents, key = info.place
            section = config.setdefault(parents[0], {}) if parents else config
            specs = [dict(component.spec) for component in self.saved if component.stage == stage]
            if info.many or specs:
                section[key] = specs if info.many else specs[0]
        config["decide"]["fmr"] = fmr
        return config

    def fingerprint(self) -> str:
        """A hash of the parameters, state and weights that a template is bound to."""
        return archive.digest([SAME_TEMPLATES.get(digest, digest) for digest in self.digests()], {})[:16]

    def digests(self) -> list[str]:
        """Of each component in the fingerprint."""
        covered = [component for component in self.saved if PIPELINE[component.stage].fingerprinted]
        return [archive.digest(component.identity, component.state()) for component in covered]

    def calibration(self) -> str:
        """A hash of all that turns a score into an outcome."""
        deciding = [component for component in self.saved if not PIPELINE[component.stage].fingerprinted]
        return archive.digest([archive.digest(part.spec, part.state()) for part in deciding], {})[:16]

    @property
    def check_context(self) -> float:
        return max((getattr(checker.instance, "context", 0.0) for checker in self.checkers), default=0.0)

    @property
    def track_threshold(self) -> float:
        return getattr(self.detector.instance, "track_threshold", 0.0)

    def detect(self, image: Image) -> list[Detection]:
        """The faces in a picture, largest first."""
        return self._search("detect", image)

    def sweep(self, image: Image) -> list[Detection]:
        return self._search(self._search_quickly, image)

    def _search(self, method: str, image: Image) -> list[Detection]:
        stop_if_asked()
        if self._to_preload:
            self._to_preload = False
            # The detector loads on first use, so the extractor does so beside it on another core.
            threading.Thread(target=_preload, args=[self.extractor]).start()
        detections = self.detector.call(method, image)
        self.detector.require(
            results.is_list_of(results.is_detection, detections),
            "a list of Detections, each with a box of some size and landmarks of shape (5, 2)",
        )
        return sorted(detections, key=lambda detection: -detection.box.height)

    def align(self, image: Image, detections: Sequence[Detection]) -> list[Face]:
        require_few(len(detections))
        faces = _checked_faces(self.aligner, self.aligner.call("align", image, detections))
        self.aligner.require(len(faces) == len(detections), "one face for each detection")
        return [face.measured(detection.measures) for face, detection in zip(faces, detections, strict=True)]

    def augment(self, face: Face) -> list[Face]:
        """The portrait, then every view synthesised from it."""
        views = [face]
        for augmenter in self.augmenters:
            views += _checked_faces(augmenter, augmenter.call("augment", tuple(views)))
        return views

    def enrol(self, face: Face) -> Features:
        """The features of a reference and of its views."""
        views = self.augment(face)
        return self._features(views, self.extractor.call("extract", views))

    def extract(self, faces: Sequence[Face]) -> Features:
        """The features of probes."""
        if not self._reads_probes:
            return self._features(faces, self.extractor.call("extract", faces))
        result = self.extractor.call("extract_probes", faces)
        self.extractor.require(
            isinstance(result, tuple) and len(result) == 2, "rows and measures from extract_probes"
        )
        return self._features(self._measured(faces, result[1]), result[0])

    def _features(self, faces: Sequence[Face], vectors: Any) -> Features:
        promise = f"a finite array of shape ({len(faces)}, features), a row for each face"
        self.extractor.require(results.is_vectors(vectors, len(faces)), promise)
        if self._measures:
            faces = self._measured(faces, self.extractor.call("measure", faces, vectors))
        return Features.of(faces, vectors.astype(np.float32))

    def _measured(self, faces: Sequence[Face], measures: Any) -> list[Face]:
        sound = results.is_list_of(results.is_measures, measures) and len(measures) == len(faces)
        self.extractor.require(sound, "a mapping of names to finite numbers for each face")
        return [face.measured(named) for face, named in zip(faces, measures, strict=True)]

    def layout(self, length: int) -> Mapping[str, slice]:
        return (
            self.extractor.call("layout", length) if isinstance(self.extractor.instance, Partitioned) else {}
        )

    def compare(self, references: Sequence[Features], probes: Sequence[Features]) -> Floats:
        scores, shape = self.scorer.call("compare", references, probes), (len(references), len(probes))
        self.scorer.require(
            results.is_finite(scores) and scores.shape == shape, f"a finite array of shape {shape}"
        )
        return scores.astype(np.float64, copy=False)

    def link(self, known: Features, face: Features, followed: bool) -> float | None:
        if not self._links:
            return None
        likeness = np.asarray(self.scorer.call("link", known, face, followed))
        self.scorer.require(results.is_finite(likeness) and not likeness.ndim, "a finite number from link")
        return float(likeness)

    def all_match(self, faces: Sequence[Face]) -> bool:
        if self.decider.untrained:
            return False
        references = [self.enrol(face) for face in faces]
        probes = [reference.take([0]) for reference in references]
        scores = self.normalise(self.compare(references, probes), references, probes)
        assessment = self.assess(scores, [probe.condition for probe in probes])
        others = ~np.eye(len(faces), dtype=bool)
        return not any(assessment.doubts) and bool(np.all(assessment.fmr[others] <= ONE_PERSON_FMR))

    def check(self, presentation: Presentation) -> tuple[Refusal | None, Measures]:
        """The first refusal, if any, and the measures of the checks that passed."""
        measures: dict[str, float] = {}
        for checker in self.checkers:
            result = checker.call("check", presentation)
            if isinstance(result, Refusal):
                sound = result.code not in ("", "match", "no_match") and result.reason
                checker.require(sound, "a Refusal with a reason and a code of its own")
                return result, measures
            # A bare False must not count as a pass.
            checker.require(result is None or results.is_measures(result), "a Refusal, measures or None")
            measures |= result or {}
        return None, measures

    def normalise(self, scores: Floats, references: Sequence[Features], probes: Sequence[Features]) -> Floats:
        """Until it has learnt a cohort, the normaliser changes nothing."""
        if self.normaliser.untrained:
            return scores
        normalised = self.normaliser.call("normalise", scores, references, probes)
        sound = results.is_finite(normalised) and normalised.shape == scores.shape
        self.normaliser.require(sound, f"a finite array of shape {scores.shape}")
        return normalised.astype(np.float64, copy=False)

    def assess(self, scores: Floats, conditions: Sequence[Condition]) -> Assessment:
        result = self.decider.call("assess", scores, conditions)
        promise = "a finite Assessment of each score, with 0 < fmr <= 1 and 0 <= fnmr <= 1"
        self.decider.require(results.is_assessment(result, scores.shape), promise)
        return result


def require_few(people: int) -> None:
    if people > MAX_PEOPLE:
        raise AcquisitionError(f"more than {MAX_PEOPLE} people are in view", code="too_many_people")


def _preload(extractor: ComponentInstance) -> None:
    with suppress(BioverError):
        extractor.call("preload")


def _checked_faces(component: ComponentInstance, faces: Any) -> list[Face]:
    promise = "a list of Faces, each with an RGB uint8 image and a finite condition"
    component.require(results.is_list_of(results.is_face, faces), promise)
    return list(faces)
