"""Splitting a trial list by each of its columns."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from biover.evaluation.comparisons import Indices
from biover.evaluation.trials import Trials
from biover.types.faces import Floats
from biover.types.samples import as_number

#: Columns that describe a person even when only one side of the list fills them in.
DEMOGRAPHIC = frozenset(
    {
        "age",
        "age_band",
        "age_group",
        "ethnicity",
        "gender",
        "nationality",
        "race",
        "sex",
        "skin_tone",
        "skin_type",
    }
)
MAX_NUMBERS = 13  # more distinct numbers than this are put in bands
MAX_TEXTS = 40  # a column with more distinct texts than this is notes or ids, and no condition
BANDS = 5
BLANK = "(blank)"


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    references: Indices
    probes: Indices


@dataclass(frozen=True, eq=False)
class Split:
    column: str
    demographic: bool  # if so, each group's strangers are of that group
    groups: Sequence[Group]


def splits(trials: Trials) -> Iterator[Split]:
    """A split for each column that has from 2 to `MAX_TEXTS` values."""
    everyone = np.arange(len(trials.references))
    for column in trials.columns:
        personal = _personal(trials, column)
        if personal is None:
            probes, references = _labels([probe[0].labels[column] for probe in trials.probes]), None
        else:
            labels = _labels([personal[entry[0].subject] for entry in (*trials.references, *trials.probes)])
            references, probes = np.split(labels, [len(everyone)])
        if 1 < len(names := set(probes)) <= MAX_TEXTS:
            groups = [
                Group(
                    name,
                    everyone if references is None else np.flatnonzero(references == name),
                    np.flatnonzero(probes == name),
                )
                for name in sorted(names, key=_order)
            ]
            yield Split(column, personal is not None, [group for group in groups if len(group.references)])


def by_yaw(trials: Trials, measured: Floats) -> Split:
    """Probes by the list's yaw or, if it has none, by the measured one, which those with no face lack."""
    stated = np.array([as_number(probe[0].labels.get("yaw", "")) for probe in trials.probes])
    column, yaws = ("yaw", stated) if np.isfinite(stated).any() else ("measured yaw", measured)
    if column != "yaw" or len(np.unique(yaws[np.isfinite(yaws)])) > MAX_NUMBERS:
        yaws = np.round(yaws / 15) * 15 + 0.0
    everyone, angles = np.arange(len(trials.references)), np.unique(yaws[np.isfinite(yaws)])
    return Split(column, False, [Group(f"{yaw:g}", everyone, np.flatnonzero(yaws == yaw)) for yaw in angles])


def _personal(trials: Trials, column: str) -> dict[str, str] | None:
    """Each person's value, if the column describes people and not pictures."""
    values: dict[str, list[str]] = {}
    for sample in trials.samples:
        values.setdefault(sample.subject, []).append(sample.labels[column])
    constant = all(cells[0] and len({cell.casefold() for cell in cells}) == 1 for cells in values.values())
    if not constant and column not in DEMOGRAPHIC:
        return None
    return {subject: next(filter(None, cells), "") for subject, cells in values.items()}


def _labels(cells: Sequence[str]) -> NDArray[np.object_]:
    """The group of each cell. Letter case and the spelling of a number make no difference."""
    spellings: dict[str | float, str] = {}
    numbers = np.array([as_number(cell) for cell in cells])
    labels = [
        spellings.setdefault(cell.casefold() if math.isnan(number) else number, cell or BLANK)
        for cell, number in zip(cells, numbers.tolist(), strict=True)
    ]
    grouped, numeric = np.array(labels, object), np.isfinite(numbers)
    values = numbers[numeric]
    if len(np.unique(values)) > MAX_NUMBERS:
        bands = np.quantile(values, np.arange(1, BANDS) / BANDS).searchsorted(values)
        names = {
            band: f"{values[bands == band].min():g} to {values[bands == band].max():g}" for band in set(bands)
        }
        grouped[numeric] = [names[band] for band in bands]
    return grouped


def _order(name: str) -> list[tuple[float, str]]:
    """Word by word, with numbers by value and before text."""
    words = [(as_number(word), word.casefold()) for word in name.split()]
    return [
        (name == BLANK, ""),
        *((math.inf if math.isnan(number) else number, word) for number, word in words),
    ]
