"""Every reference against every probe, by biover and by the peer."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import biover
from benchmarks.data import Row
from benchmarks.peer import Peer
from biover import Capture, Image, System, Template
from biover.simulation.cctv import simulate_probe
from biover.toolkit.warps import with_margin

OPENCV_THRESHOLD = 0.363  # the cosine that OpenCV's recipe gives for SFace
Flags = NDArray[np.bool_]


def photo(row: Row) -> Image:
    """FairFace's crops are tight, so they get a margin."""
    image = biover.read_image(row["path"])
    return with_margin(image, len(image) // 4) if row["subject"].startswith("fairface") else image


def at_size(row: Row, size: int | None, face_height: float | None = None) -> Image:
    if size is None:
        return photo(row)
    image = biover.read_image(row["path"])
    rng = np.random.default_rng([zlib.crc32((row["subject"] + Path(row["path"]).name).encode()), size])
    return biover.read_image(simulate_probe(image, face_height or len(image), size, rng))


def enrol(system: System, image: Image) -> Template | str:
    """A template, or the code of its refusal."""
    try:
        return system.enrol(image)
    except biover.AcquisitionError as error:
        return error.code


def observe(system: System, probe: Image | Path) -> Capture:
    return system.observe(probe).without_images()


def passes(
    system: System, references: Sequence[Template | str], captures: Sequence[Capture], pairs: Flags
) -> Flags:
    """Whether each of the chosen pairs matched, of those whose reference enrolled."""
    enrolled = np.array([isinstance(reference, Template) for reference in references])
    templates = [reference for reference in references if isinstance(reference, Template)]
    return system.decide(templates, captures).matches[pairs[enrolled]]


def peer_embeddings(peer: Peer, images: Sequence[Image]) -> biover.Floats:
    """NaN where there is no face."""
    found = map(peer.embed_image, images)
    return np.array([np.full(128, np.nan) if vector is None else vector for vector in found])


def peer_passes(references: biover.Floats, probes: biover.Floats, pairs: Flags) -> Flags:
    enrolled = np.isfinite(references[:, 0])
    return (references[enrolled] @ probes.T >= OPENCV_THRESHOLD)[pairs[enrolled]]


def percent(flags: Flags, digits: int = 2) -> str:
    return f"{100 * flags.mean():.{digits}f}" if flags.size else "-"
