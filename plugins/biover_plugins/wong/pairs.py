"""Pairing the views of each person in a training list."""

from collections import defaultdict
from collections.abc import Sequence

from biover import Example, Face

#: How far from an angle a face may be and still stand for it: by the list's `yaw` column, or as measured.
_LABELLED, _MEASURED = 5, 10


def pairs(examples: Sequence[Example], source: float, target: float) -> list[tuple[Face, Face]]:
    """Each face at the target yaw, with the same person's source face that shares most labels with it."""
    by_subject = defaultdict(list)
    for example in _at(examples, source):
        by_subject[example.sample.subject].append(example)
    return [
        (max(partners, key=lambda partner: _shared(partner, example)).face, example.face)
        for example in _at(examples, target)
        if (partners := by_subject[example.sample.subject])
    ]


def _at(examples: Sequence[Example], yaw: float) -> list[Example]:
    labels = [example.sample.number("yaw") for example in examples]
    if all(label is None for label in labels):
        return [example for example in examples if abs(example.face.condition.yaw - yaw) <= _MEASURED]
    return [
        example
        for example, label in zip(examples, labels, strict=True)
        if label is not None and abs(label - yaw) <= _LABELLED
    ]


def _shared(example: Example, other: Example) -> int:
    return len(example.sample.labels.items() & other.sample.labels.items())
