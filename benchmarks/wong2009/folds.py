"""Three folds by person over London and Pointing'04, in place of FERET's groups."""

from collections.abc import Sequence
from typing import Any

from benchmarks.data import FOLDS
from benchmarks.wong2009.protocol import Scores, fit, paper, yaw
from biover import Example
from biover.verification.pipeline import Pipeline


def fold_scores(pipeline: Pipeline, test: Sequence[Example], dataset: str, multi_angle: bool) -> Scores:
    """London: neutral frontals against smiling photos. Pointing'04: the first series against the second."""
    people = [one for one in test if one.sample.subject.startswith(dataset)]
    probes = [
        one
        for one in people
        if {"smiling", "2"} & {one.sample.labels[key] for key in ("expression", "series")}
    ]
    references = [one for one in people if one not in probes and not (yaw(one) or one.sample.number("pitch"))]
    return Scores.of(pipeline, references, probes, multi_angle)


def folds(examples: Sequence[Example], **changes: Any) -> list[tuple[Pipeline, list[Example]]]:
    """For each fold, a system fitted to the others, and the fold's own faces."""
    tests = [[one for one in examples if one.sample.number("fold") == fold] for fold in range(FOLDS)]
    return [(fit(paper(**changes), [one for one in examples if one not in test]), test) for test in tests]
