"""`default` with its steps added one at a time, all scored from the same captures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import biover
from biover import Capture, Features, Floats, Scorer, System
from biover_plugins.cctv.conditions import REFERENCE
from biover_plugins.cctv.multi_condition import MultiCondition
from biover_plugins.embedding.cosine import Cosine

EMBEDDING = 128


def steps(
    system: System, photos: Sequence[Path], captures: Sequence[Capture]
) -> Iterator[tuple[str, Floats]]:
    references = [system.enrol(photo).features for photo in photos]
    portraits = [_embedding(one.take([0])) for one in references]
    state = {name: array for name, array in system.pipeline.scorer.state().items() if name != "embedding"}
    alone = state | {"cohort": state["cohort"][:0]}
    # The scorer's means are of vectors in which the embedding has half the energy.
    narrow = {name: np.sqrt(2) * array[:, :EMBEDDING] for name, array in alone.items()}
    clean = narrow | {"references": narrow["references"][[REFERENCE] * len(narrow["references"])]}
    yield (
        "`yunet`, `five_point` and the adapted network, by `cosine`",
        _scores(Cosine(), portraits, captures, _embedding),
    )
    yield "`multi_condition`: each condition's mean", _scores(_scorer(clean), portraits, captures, _embedding)
    embeddings = list(map(_embedding, references))
    yield "`low_resolution`", _scores(_scorer(narrow), embeddings, captures, _embedding)
    yield "`onnx_map`", _scores(_scorer(alone), references, captures)
    yield "`prototypes` as look-alikes: `default`", _scores(_scorer(state), references, captures)


def _embedding(features: Features) -> Features:
    return replace(features, vectors=features.vectors[:, :EMBEDDING])


def _scorer(state: biover.State) -> Scorer:
    scorer = MultiCondition()
    scorer.restore(state)
    return scorer


def _scores(
    scorer: Scorer,
    references: Sequence[Features],
    captures: Sequence[Capture],
    reduce: Callable[[Features], Features] = lambda features: features,
) -> Floats:
    """The best score of anyone in each capture."""
    scores = np.full((len(references), len(captures)), np.nan)
    columns = [column for column, capture in enumerate(captures) for _ in capture.tracks]
    probes = [reduce(track.features) for capture in captures for track in capture.tracks]
    np.fmax.at(scores.T, columns, scorer.compare(references, probes).T)
    return scores
