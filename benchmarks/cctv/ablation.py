"""`default` with its steps added one at a time, all scored from the same captures."""

import tempfile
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
MORE_VIEWS = """
extends: default
augment:
  - {use: parallel_deformation, yaws: [40], smile: true}
  - {use: low_resolution}
"""


def steps(
    system: System, photos: Sequence[Path], captures: Sequence[Capture]
) -> Iterator[tuple[str, Floats]]:
    references = [system.enrol(photo).features for photo in photos]
    portraits = [_embedding(one.take([0])) for one in references]
    state = dict(system.pipeline.scorer.state())
    alone = state | {"cohort": state["cohort"][:0]}
    # The scorer's means are of vectors in which the embedding has half the energy.
    narrow = {name: np.sqrt(2) * array[:, :EMBEDDING] for name, array in alone.items()}
    clean = narrow | {"references": narrow["references"][[REFERENCE] * len(narrow["references"])]}
    yield "`yunet` and `five_point`, by `cosine`", _scores(Cosine(), portraits, captures, _embedding)
    yield "`multi_condition`: each condition's mean", _scores(_scorer(clean), portraits, captures, _embedding)
    embeddings = list(map(_embedding, references))
    yield "`low_resolution`", _scores(_scorer(narrow), embeddings, captures, _embedding)
    yield "`onnx_map`", _scores(_scorer(alone), references, captures)
    yield "`prototypes` as look-alikes: `default`", _scores(_scorer(state), references, captures)
    more = _with_more_views(photos)
    yield "With `parallel_deformation` too", _scores(_scorer(state), more, captures)


def _with_more_views(photos: Sequence[Path]) -> list[Features]:
    with tempfile.TemporaryDirectory() as folder:
        (config := Path(folder, "more.yaml")).write_text(MORE_VIEWS)
        system = biover.load(config)
    return [system.enrol(photo).features for photo in photos]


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
