"""The stages of one system, each held to its contract, so that no plugin's fault becomes a match."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from biover import archive
from biover.config import Config
from biover.errors import BioverError
from biover.faces import Condition, Detection, Face, Features, Floats, Image
from biover.parts import Part, build
from biover.stages import Assessment, Linker, Preloader, Sweeper


class Pipeline:
    def __init__(self, config: Config, folder: Path = Path()) -> None:
        self.parts = [build(spec, stage, folder) for stage, spec in config.specs()]
        self.detector, self.aligner, *self.augmenters, self.extractor, self.scorer, self.decider = self.parts
        self._searched = False

    def config(self, fmr: float) -> dict[str, Any]:
        """The config that builds this pipeline again, with every default filled in."""
        return {
            "preprocess": {"detect": self.detector.spec, "align": self.aligner.spec},
            "augment": [part.spec for part in self.augmenters],
            "extract": self.extractor.spec,
            "score": self.scorer.spec,
            "decide": {**self.decider.spec, "fmr": fmr},
        }

    def fingerprint(self) -> str:
        """A hash of the parameters, state and weights behind a score. The decision is left out."""
        digests = [archive.digest(part.identity, part.state()) for part in self.parts[:-1]]
        return archive.digest(digests, {})[:16]

    def detect(self, image: Image) -> list[Detection]:
        """The faces in a picture, largest first."""
        return self._search("detect", image)

    def sweep(self, image: Image) -> list[Detection]:
        return self._search("sweep" if isinstance(self.detector.instance, Sweeper) else "detect", image)

    def _search(self, method: str, image: Image) -> list[Detection]:
        first, self._searched = not self._searched, True
        if first and isinstance(self.extractor.instance, Preloader):
            # The detector loads on first use, so the extractor does so beside it on another core.
            threading.Thread(target=_preload, args=[self.extractor]).start()
        return _checked_detections(self.detector, self.detector.call(method, image))

    def align(self, image: Image, detections: Sequence[Detection]) -> list[Face]:
        faces = _checked_faces(self.aligner, self.aligner.call("align", image, detections))
        self.aligner.require(len(faces) == len(detections), "one face for each detection")
        return faces

    def augment(self, face: Face) -> list[Face]:
        """The portrait, then every view synthesised from it."""
        views = [face]
        for part in self.augmenters:
            views += _checked_faces(part, part.call("augment", tuple(views)))
        return views

    def extract(self, faces: Sequence[Face]) -> Features:
        vectors = self.extractor.call("extract", faces)
        fits = _finite(vectors) and vectors.ndim == 2 and len(vectors) == len(faces) and vectors.size
        fits = fits and np.abs(vectors).max() <= np.finfo(np.float32).max
        self.extractor.require(fits, f"a finite array of shape ({len(faces)}, features), a row for each face")
        return Features.of(faces, vectors.astype(np.float32))

    def compare(self, references: Sequence[Features], probes: Sequence[Features]) -> Floats:
        scores, shape = self.scorer.call("compare", references, probes), (len(references), len(probes))
        self.scorer.require(_finite(scores) and scores.shape == shape, f"a finite array of shape {shape}")
        return scores.astype(np.float64, copy=False)

    def link(self, known: Features, face: Features, followed: bool) -> float:
        if not isinstance(self.scorer.instance, Linker):
            return 0.0 if followed else -1.0
        likeness = self.scorer.call("link", known, face, followed)
        self.scorer.require(
            _finite(np.asarray(likeness)) and not np.ndim(likeness), "a finite number from link"
        )
        return float(likeness)

    def assess(self, scores: Floats, conditions: Sequence[Condition]) -> Assessment:
        result = self.decider.call("assess", scores, conditions)
        fits = (
            isinstance(result, Assessment)
            and all(_finite(array) and array.shape == scores.shape for array in (result.fmr, result.log10_lr))
            and len(result.doubts) == len(conditions)
            and 0 < result.fmr.min() <= result.fmr.max() <= 1
        )
        self.decider.require(fits, "a finite Assessment of each score, with 0 < fmr <= 1")
        return result


def _preload(extractor: Part) -> None:
    with suppress(BioverError):
        extractor.call("preload")


def _finite(array: object) -> bool:
    return isinstance(array, np.ndarray) and array.dtype.kind in "fiu" and bool(np.isfinite(array).all())


def _checked_detections(part: Part, detections: Any) -> list[Detection]:
    sound = isinstance(detections, Sequence) and all(map(_is_detection, detections))
    part.require(sound, "a list of Detections, each with a box of some size and landmarks of shape (5, 2)")
    return sorted(detections, key=lambda detection: -detection.box.height)


def _is_detection(found: object) -> bool:
    return (
        isinstance(found, Detection)
        and np.shape(found.landmarks) == (5, 2)
        and _finite(np.array([*found.box, *found.landmarks[0], *found.landmarks[1], found.confidence]))
        and min(found.box[2:]) > 0
    )


def _checked_faces(part: Part, faces: Any) -> list[Face]:
    sound = isinstance(faces, Sequence) and all(map(_is_face, faces))
    part.require(sound, "a list of Faces, each with an RGB uint8 image and a finite condition")
    return list(faces)


def _is_face(face: object) -> bool:
    return (
        isinstance(face, Face)
        and isinstance(face.image, np.ndarray)
        and face.image.dtype == np.uint8
        and face.image.shape[2:] == (3,)
        and _finite(np.array([getattr(face.condition, name, np.nan) for name in Condition.__match_args__]))
    )
