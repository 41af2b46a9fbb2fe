"""The comparisons that a calibration learns from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from biover.evaluation.acquisition import Acquired
from biover.evaluation.comparisons import scoring_strips
from biover.evaluation.strangers import Stranger
from biover.evaluation.trials import Trials
from biover.toolkit.clustering import cluster
from biover.toolkit.geometry import unit
from biover.types.calibration import ScoreBlock, TrialScores
from biover.types.faces import Features, Floats
from biover.verification.pipeline import Pipeline

MAX_BLOCK = 250  # people; a larger group is compared in parts
PEOPLE_A_CLUSTER, MAX_CLUSTERS = 100, 8
#: Unlabelled photos may show someone twice, so they can't vouch for a rate below 3 in this many.
MAX_UNLABELLED_COMPARISONS = 50_000
DUPLICATE_QUANTILE = 0.5  # of the holders' scores; two clean photos that score higher show one person


def labelled_block(pipeline: Pipeline, trials: Trials, acquired: Acquired) -> ScoreBlock:
    """A column for each probe with a face.

    Of several people in a probe, its label is taken to mean the one most like its reference. The bystanders
    are left out, since nobody knows who they are.
    """
    references = [template.features for template in acquired.templates]
    mated = trials.mated[acquired.enrolled]
    found = [column for column, capture in enumerate(acquired.captures) if capture.tracks]
    probes = []
    for column in found:
        tracks = [track.features for track in acquired.captures[column].tracks]
        own = [references[row] for row in np.flatnonzero(mated[:, column])]
        best = pipeline.compare(own, tracks).argmax() if own and len(tracks) > 1 else 0
        probes.append(tracks[best])
    return ScoreBlock(
        references, probes, _scores(pipeline, references, probes), mated[:, found], ~mated[:, found]
    )


class StrangerBlock:
    """Strangers who resemble each other, each against all the others."""

    def __init__(self, pipeline: Pipeline, people: Sequence[Stranger]) -> None:
        self._rows = np.flatnonzero([person.reference is not None for person in people])
        self._columns = np.repeat(np.arange(len(people)), [len(person.probes) for person in people])
        references = [person.reference for person in people if person.reference]
        probes = [probe for person in people for probe in person.probes]
        others = self._rows[:, None] != self._columns
        self.block = ScoreBlock(
            references, probes, _scores(pipeline, references, probes), np.zeros_like(others), others
        )

    def trial_scores(self, pipeline: Pipeline, duplicate_score: float) -> TrialScores:
        """Normalised, and without the pairs whose clean photos score as one person's do."""
        scores = normalised(pipeline, self.block)
        clean = self._columns.searchsorted(self._columns)  # for each column, that of its person's clean photo
        non_mated = self.block.non_mated & (scores[:, clean] < duplicate_score)
        pairs = len(self._rows) * int(self._columns[-1])
        conditions = [probe.condition for probe in self.block.probes]
        return TrialScores(scores, self.block.mated, non_mated, conditions, pairs, 0)


def stranger_blocks(pipeline: Pipeline, strangers: Sequence[Stranger]) -> list[StrangerBlock]:
    parts = (
        [group[index] for index in part]
        for group in _groups(strangers)
        for part in np.array_split(np.arange(len(group)), -(-len(group) // MAX_BLOCK))
    )
    usable = (people for people in parts if len(people) > 1 and any(person.reference for person in people))
    return [StrangerBlock(pipeline, people) for people in usable]


def trial_scores(
    pipeline: Pipeline, labelled: ScoreBlock | None, strangers: Sequence[StrangerBlock]
) -> TrialScores:
    """All the blocks as the decider is to see them."""
    parts, duplicate_score = [], np.inf
    if labelled:
        conditions = [probe.condition for probe in labelled.probes]
        parts.append(TrialScores.of(normalised(pipeline, labelled), labelled.mated, conditions))
        duplicate_score = _duplicate_score(parts[0])
    if strangers:
        unlabelled = TrialScores.side_by_side(
            [block.trial_scores(pipeline, duplicate_score) for block in strangers]
        )
        parts.append(replace(unlabelled, comparisons=min(unlabelled.comparisons, MAX_UNLABELLED_COMPARISONS)))
    return TrialScores.side_by_side(parts)


def normalised(pipeline: Pipeline, block: ScoreBlock) -> Floats:
    strips = scoring_strips(block.scores.shape)
    return np.hstack(
        [pipeline.normalise(block.scores[:, part], block.references, block.probes[part]) for part in strips]
    )


def _duplicate_score(labelled: TrialScores) -> float:
    """Above every known stranger's score, and among the better half of the holders'."""
    if not (labelled.mated.any() and labelled.non_mated.any()):
        return np.inf
    holders, strangers = labelled.scores[labelled.mated], labelled.scores[labelled.non_mated]
    return float(max(np.quantile(holders, DUPLICATE_QUANTILE), strangers.max()))


def _scores(pipeline: Pipeline, references: Sequence[Features], probes: Sequence[Features]) -> Floats:
    strips = scoring_strips((len(references), len(probes)))
    return np.hstack([pipeline.compare(references, probes[columns]) for columns in strips])


def _groups(strangers: Sequence[Stranger]) -> Iterator[list[Stranger]]:
    """An impostor picks a victim whom they resemble: by the `group` column, or else by their features."""
    labels: Sequence[object] = [stranger.sample.labels.get("group", "").casefold() for stranger in strangers]
    count = min(len(strangers) // PEOPLE_A_CLUSTER, MAX_CLUSTERS)
    if not any(labels) and count > 1:
        vectors = unit(np.concatenate([stranger.probes[0].vectors for stranger in strangers]))
        labels = cluster(vectors - vectors.mean(axis=0), count).tolist()
    groups = defaultdict(list)
    for label, stranger in zip(labels, strangers, strict=True):
        groups[label].append(stranger)
    yield from groups.values()
