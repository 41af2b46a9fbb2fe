"""Three-level properties, and their extreme prototypes (section 4.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from biover import Floats, InputError, Sample
from biover_plugins.prototypes.basis import Basis
from biover_plugins.prototypes.canvas import inner_face
from biover_plugins.prototypes.components import combine
from biover_plugins.prototypes.operators import Vector

#: An average of fewer people would start to look like one of them.
MIN_PEOPLE = 8


def word(value: object) -> str:
    """YAML reads `no` and `yes` as booleans, and spreadsheets write them as FALSE and TRUE."""
    text = "_".join(str(value).lower().split())
    return {"false": "no", "true": "yes"}.get(text, text)


@dataclass(frozen=True, eq=False)
class Rating:
    """One property of every training face. NaN marks a face that has no value."""

    low: str
    high: str
    values: Floats
    sides: Floats  # -1, 0 or 1
    measured: bool = False  # from the shape alone

    @classmethod
    def by_thirds(cls, low: str, high: str, values: Floats, measured: bool = False) -> Self:
        lower, upper = np.nanquantile(values, (1 / 3, 2 / 3))
        # Where ties straddle a cut, as in a column of 0 and 1, they join the extreme that they can.
        below = values <= lower if lower < np.nanmax(values) else values < lower
        return cls(low, high, values, ((values >= upper) & ~below) - below.astype(float), measured)

    @classmethod
    def of_column(cls, column: str, low: str, high: str, samples: Sequence[Sample]) -> Self:
        """Cells hold the levels' names, or numbers that are cut into thirds. Empty ones are left out."""
        cells = [word(sample.labels.get(column, "")) for sample in samples]
        named = {low: -1.0, "average": 0.0, high: 1.0}
        if not any(cells):
            raise InputError(f"the list has no values in a column {column!r}; add them, or drop the property")
        if not {low, high} & set(cells):
            return cls.by_thirds(low, high, np.array([sample.number(column) for sample in samples], float))
        if unknown := sorted({*cells} - {*named, ""}):
            raise InputError(
                f"the column {column!r} holds {unknown[0]!r}; use {', '.join(named)} or an empty cell"
            )
        values = np.array([named.get(cell, np.nan) for cell in cells])
        return cls(low, high, values, np.nan_to_num(values))

    @property
    def levels(self) -> dict[str, float]:
        return {self.low: -1.0, "average": 0.0, self.high: 1.0}


class Population:
    """The training faces, centred, from which prototypes are averaged."""

    def __init__(self, basis: Basis, subjects: Sequence[str], shapes: Floats, pictures: Floats) -> None:
        self.basis, self.subjects = basis, np.array(subjects)
        self.shapes, self.textures = shapes - shapes.mean(axis=0), pictures - pictures.mean(axis=0)
        self.coordinates = np.array(
            [basis.locate(*face).coordinates for face in zip(self.shapes, self.textures, strict=True)]
        )
        inner = inner_face()[..., 0]
        self.tones = np.tensordot(self.textures, inner / inner.sum(), ((1, 2), (0, 1)))

    def prototype(self, members: Floats, name: str) -> Vector:
        """Equation 5, less what skin tone explains, so that no property becomes a way to choose it."""
        if (people := len(set(self.subjects[members > 0]))) < MIN_PEOPLE:
            raise InputError(
                f"only {people} people have {name}, and a prototype needs {MIN_PEOPLE}; add more"
            )
        weights = members / members.sum()
        toneless = weights - self.tones @ np.linalg.lstsq(self.tones, weights)[0]
        return self.basis.locate(combine(weights, self.shapes), combine(toneless, self.textures))

    def readout(self, rating: Rating, low: Vector, high: Vector) -> Floats:
        """Weights and an offset that estimate a face's level from its coordinates, by ridge regression."""
        known = np.isfinite(rating.values)
        inputs, values = self.coordinates[known].astype(np.float64), rating.values[known]
        if rating.measured:
            inputs[:, len(self.basis.shapes) :] = 0
        ridge = len(inputs) * (0.02 if rating.measured else 1.0) * np.eye(inputs.shape[1])
        weights = np.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ (values - values.mean()))
        weights *= 2 / (weights @ (high.coordinates - low.coordinates))
        return np.append(weights, 1 - weights @ high.coordinates)
