"""From a list of clean photos to a trial list of CCTV-like probes."""

import functools
import logging
import os
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from biover.errors import AcquisitionError, InputError
from biover.evaluation.outputs import replacing
from biover.evaluation.references import references_and_probes
from biover.evaluation.trials import SEED_COLUMN
from biover.media import read_image
from biover.media.lists import LANDMARK_COLUMNS, csv_cells, read_samples
from biover.simulation.cctv import check_damage, simulate_probe
from biover.storage.files import sha256
from biover.storage.folders import safe_name
from biover.toolkit.progress_bars import progress
from biover.types.faces import Detection, Image
from biover.types.samples import Sample
from biover.verification.provenance import SOURCE_COLUMN
from biover.verification.system import System
from biover.workers import map_items

SIZES = (56, 36, 24)
SIZE_RANGE = (8, 512)
SURROUNDINGS = 3  # the side, in face heights, of the part of a wider picture that is kept

_PROBE_NAME = re.compile(r"\d+px/\d+-[\w-]+\.jpg")

Row = dict[str, str]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Camera:
    sizes: Sequence[int]
    damage: Sequence[str]
    tight: bool
    seed: int


def simulate(
    system: System,
    photos: str | PathLike[str],
    out: str | PathLike[str],
    *,
    sizes: Sequence[int] = SIZES,
    damage: Sequence[str] = (),
    tight: bool = False,
    seed: int = 0,
) -> Path:
    """Write each probe of a list at each face height into `out`, and return the trial list written there.

    References stay clean; without a `role` column, each person's first fit and frontal photo is theirs. The
    system finds how high each face is, unless the photos are `tight` crops from forehead to chin.
    """
    check_damage(damage)
    if not sizes or not all(SIZE_RANGE[0] <= size <= SIZE_RANGE[1] for size in sizes):
        raise InputError(f"give face heights from {SIZE_RANGE[0]} to {SIZE_RANGE[1]} px, not {list(sizes)}")
    listing = Path(out) / "trials.csv"
    if listing.resolve() == Path(photos).resolve():
        raise InputError(f"the new list would replace {photos}; choose another folder")
    samples = read_samples(photos)
    earlier = _earlier_probes(listing, samples)
    for warning in system.provenance.warnings(samples):
        log.warning("%s", warning)
    references, probes = references_and_probes(system, samples)
    if not probes:
        raise InputError(
            f"{photos} has no probe; list a second photo of each person, or give rows the role 'probe'"
        )
    camera = _Camera(list(dict.fromkeys(sizes)), sorted(set(damage)), tight, seed)
    with replacing(Path(out), earlier) as draft:
        rows = [
            *(_reference_row(sample, Path(out)) for sample in references),
            *_probe_rows(system, probes, camera, draft),
        ]
        columns = list(dict.fromkeys(column for row in rows for column in row))
        lines = [columns, *([row.get(column, "") for column in columns] for row in rows)]
        (draft / listing.name).write_text("".join(f"{csv_cells(line)}\n" for line in lines), encoding="utf-8")
    return listing


def _earlier_probes(listing: Path, inputs: Sequence[Sample]) -> list[Path]:
    """The pictures that an earlier run wrote beside this list, but for any that are now to be read."""
    if not listing.exists():
        return []
    rows = read_samples(listing)
    names = [row.key for row in rows if row.labels.get("simulated") and _PROBE_NAME.fullmatch(row.key)]
    if not names:
        raise InputError(f"{listing} exists, and is not a list that biover simulated; choose another folder")
    needed = {sample.path.resolve() for sample in inputs}
    return [file for name in names if (file := listing.parent / name).resolve() not in needed]


def _reference_row(sample: Sample, out: Path) -> Row:
    row = {
        "path": os.path.relpath(sample.path.resolve(), out.resolve()),
        "subject": sample.subject,
        **sample.labels,
    }
    if sample.landmarks is not None:
        row |= dict(zip(LANDMARK_COLUMNS, map(str, sample.landmarks.ravel()), strict=True))
    return row | {"role": "reference"} | _source(sample)


def _source(sample: Sample) -> Row:
    """So that an evaluation knows a photo that the system learnt from, or that is also a reference."""
    with suppress(OSError):
        return {SOURCE_COLUMN: sample.labels.get(SOURCE_COLUMN) or sha256(sample.path)}
    return {}


def _probe_rows(system: System, probes: Sequence[Sample], camera: _Camera, draft: Path) -> list[Row]:
    """Write the pictures, and return their rows."""
    rows, failures = [], []
    results = progress(
        map_items(functools.partial(_simulate_photo, camera), system, probes), "Simulating", len(probes)
    )
    for number, (sample, pictures) in enumerate(zip(probes, results, strict=True), 1):
        if isinstance(pictures, str):
            failures.append(f"{sample.where}: {pictures}")
            continue
        record = {
            "simulated": "+".join(["cctv", *camera.damage]),
            SEED_COLUMN: str(camera.seed),
            **_source(sample),
        }
        for size, picture in zip(camera.sizes, pictures, strict=True):
            name = f"{size}px/{number:05}-{safe_name(sample.path.stem)}.jpg"
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_bytes(picture)
            added = {"role": "probe", "size": str(size), **record}
            if capture := sample.labels.get("capture_id"):
                added["capture_id"] = f"{capture}-{size}px"
            rows.append({"path": name, "subject": sample.subject, **sample.labels, **added})
    if not rows:
        raise InputError(f"no probe could be simulated; {failures[0]}")
    for failure in failures:
        log.warning("left out %s", failure)
    return rows


def _simulate_photo(camera: _Camera, system: System, sample: Sample) -> list[bytes] | str:
    """A picture at each size, or why there are none."""
    try:
        image = read_image(sample.path)
        image, height = (image, len(image)) if camera.tight else _around_face(system, image, sample)
    except (AcquisitionError, InputError) as error:
        return str(error)
    if height < max(camera.sizes):
        return f"the face is {int(height)} px high, so it can't be shrunk to {max(camera.sizes)}"
    # Seeded by content, so that the order of the list and the place of the files make no difference.
    content = zlib.crc32(image.tobytes())
    return [
        simulate_probe(
            image, height, size, np.random.default_rng([camera.seed, content, size]), camera.damage
        )
        for size in camera.sizes
    ]


def _around_face(system: System, image: Image, sample: Sample) -> tuple[Image, float]:
    found = system.pipeline.detect(image) if sample.landmarks is None else [Detection.at(sample.landmarks)]
    if not found:
        raise AcquisitionError(
            "no face was found; if the photos are tight crops, say so with the `tight` option"
        )
    box = found[0].box
    if not (around := image[box.grown(SURROUNDINGS).window(*image.shape[1::-1])]).size:
        raise AcquisitionError("the eye positions lie outside the picture")
    return around, box.height
