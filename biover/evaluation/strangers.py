"""Unlabelled faces, one photo each, as the strangers' side of a calibration."""

import logging
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from biover.errors import AcquisitionError, InputError
from biover.media import read_image
from biover.media.lists import read_folder, read_samples
from biover.simulation.alterations import ALTERATIONS, alter
from biover.simulation.cctv import simulate_probe
from biover.toolkit.progress_bars import progress
from biover.toolkit.warps import limited, with_margin
from biover.types.calibration import CohortFace
from biover.types.faces import Detection, FaceCrop, Features, Image
from biover.types.samples import Sample
from biover.verification.system import System
from biover.workers import map_items

MAX_TRIED = 4000  # people who are compared with each other; more add time and no precision
SIZE_BANDS = ((45, 80), (30, 45), (18, 30))  # px; a simulated probe's height is drawn from one of these
SMALL_SHARE = 0.25  # of the cohort's copies; the rest are altered
BURST = 4  # frames in a simulated clip
CONTEXT, MAX_HEIGHT = 2.2, 200  # what is kept about a face, in heights, and the height that it is shrunk to

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Stranger:
    """Someone who is tried against the others, as a reference and as probes."""

    sample: Sample
    reference: Features | None  # None if their photo can't be enrolled
    probes: Sequence[Features]  # the clean photo first


def read_strangers(source: str | PathLike[str]) -> list[Sample]:
    """The pictures in a folder and those below it, or the rows of a list."""
    path = Path(source)
    samples = read_folder(path) if path.is_dir() else read_samples(path)
    if len(samples) < 2:
        raise InputError(f"{path} holds {len(samples)} pictures; give hundreds, each of another person")
    return samples


def split(samples: Sequence[Sample], cohort_wanted: bool) -> tuple[list[Sample], list[Sample]]:
    """Those for the cohort, and those to try. Nobody is in both, or their scores would look too low."""
    photos = Counter(sample.subject for sample in samples)
    single = [sample for sample in samples if photos[sample.subject] == 1 and not sample.labels.get("site")]
    count = min(len(single) // 2 if cohort_wanted else len(single), MAX_TRIED)
    tried = [single[index] for index in np.random.default_rng(0).permutation(len(single))[:count]]
    chosen = set(tried)
    return [sample for sample in samples if cohort_wanted and sample not in chosen], tried


def acquire_strangers(system: System, samples: Sequence[Sample], scheduler: str | None) -> list[Stranger]:
    results = progress(
        map_items(_stranger, system, samples, scheduler=scheduler), "Reading strangers", len(samples)
    )
    found = [stranger for stranger in results if stranger]
    if len(found) < len(samples):
        log.warning("%d of %d strangers' photos gave no face", len(samples) - len(found), len(samples))
    return found


def acquire_cohort(system: System, samples: Sequence[Sample], scheduler: str | None) -> list[CohortFace]:
    seen: Counter[str] = Counter()
    numbered = []
    for sample in samples:
        numbered.append((sample, seen[sample.subject]))
        seen[sample.subject] += 1
    results = progress(
        map_items(_cohort_faces, system, numbered, scheduler=scheduler), "Reading the cohort", len(samples)
    )
    return [face for faces in results for face in faces]


def _stranger(system: System, sample: Sample) -> Stranger | None:
    if not (found := read_face(system, sample)):
        return None
    crop, rng = found
    try:
        reference = system.enrol(crop.image).features
    except AcquisitionError:
        reference = None
    probes = [_features(system, crop.image, crop.detection)]
    probes += [_features(system, small_copy(crop, band, rng)) for band in SIZE_BANDS]
    if rng.random() < 1 / BURST:
        band = SIZE_BANDS[rng.integers(len(SIZE_BANDS))]
        frames = [
            features for _ in range(BURST) if (features := _features(system, small_copy(crop, band, rng)))
        ]
        probes.append(Features.concatenate(frames) if frames else None)
    return Stranger(sample, reference, [probe for probe in probes if probe])


def _cohort_faces(system: System, numbered: tuple[Sample, int]) -> list[CohortFace]:
    sample, photo = numbered
    if not (found := read_face(system, sample)):
        return []
    crop, rng = found
    site = sample.labels.get("site", "")
    variants = {"clean": _features(system, crop.image, crop.detection)}
    variants |= {name: _features(system, image) for name, image in _variants(crop, site, photo, rng)}
    return [
        CohortFace(features, sample.subject, site, photo, name)
        for name, features in variants.items()
        if features
    ]


def _variants(crop: FaceCrop, site: str, photo: int, rng: np.random.Generator) -> Iterator[tuple[str, Image]]:
    """One small or altered copy. A site has few people, so they get every size, and once every alteration."""
    bands = list(range(len(SIZE_BANDS)))
    kinds = [] if photo else list(ALTERATIONS)
    if not site:
        small = rng.random() < SMALL_SHARE
        bands, kinds = (
            ([int(rng.integers(len(bands)))], []) if small else ([], [str(rng.choice(ALTERATIONS))])
        )
    for band in bands:
        yield f"small {band + 1}", small_copy(crop, SIZE_BANDS[band], rng)
    for kind in kinds:
        yield kind, alter(crop.image, crop.detection, kind, rng)


def read_face(system: System, sample: Sample) -> tuple[FaceCrop, np.random.Generator] | None:
    """The largest face with its surroundings, and a generator that is seeded by the picture."""
    try:
        image = read_image(sample.path)
    except InputError:
        return None
    rng = np.random.default_rng(zlib.crc32(image.tobytes()))
    if rng.random() < 0.5:  # else every tight crop would share the aligner's border
        image = with_margin(image, min(image.shape[:2]) // 4)
    if not (found := system.pipeline.detect(image)):
        return None
    crop = FaceCrop.around(image, found[0], CONTEXT)
    return limited(crop, MAX_HEIGHT), rng


def small_copy(crop: FaceCrop, band: tuple[int, int], rng: np.random.Generator) -> Image:
    return read_image(simulate_probe(crop.image, crop.detection.box.height, rng.uniform(*band), rng))


def _features(system: System, image: Image, face: Detection | None = None) -> Features | None:
    found = [face] if face else system.pipeline.detect(image)[:1]
    return system.pipeline.extract(system.pipeline.align(image, found)) if found else None
