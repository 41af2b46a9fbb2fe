"""Whole jobs, as a user of the peer would write them."""

from pathlib import Path

import numpy as np

import biover
from benchmarks.peer import Peer
from biover.evaluation.metrics import eer
from biover.media.lists import read_samples


def verify(peer: Peer, reference: biover.Floats | None, *probes: Path) -> float | None:
    """The best cosine, or None without a face."""
    found = [
        embedding
        for probe in probes
        for embedding in (peer.embed_clip(probe) if probe.suffix == ".mp4" else [peer.embed(probe)])
        if embedding is not None
    ]
    return float((np.array(found) @ reference).max()) if found and reference is not None else None


def evaluate(peer: Peer, trials: Path) -> float:
    """The EER of every probe against every reference."""
    samples = read_samples(trials)
    embeddings = (peer.embed(sample.path) for sample in samples)
    vectors = np.array([np.full(128, np.nan) if one is None else one for one in embeddings])
    subjects = np.array([sample.subject for sample in samples])
    probe = np.array([sample.labels["role"] == "probe" for sample in samples])
    scores, mated = vectors[~probe] @ vectors[probe].T, subjects[~probe, None] == subjects[probe]
    return eer(scores[~mated], scores[mated])
