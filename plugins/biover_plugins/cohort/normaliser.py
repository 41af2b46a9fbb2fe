"""Taking from each score what look-alikes of either face would score too.

Faces of one age, colouring, studio or kind of damage score high against each other, and the more crowded
their part of face space is, the higher. No group is named, inferred or stored.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import Field

from biover import Cohort, Features, Floats
from biover.toolkit import ArrayState, quality_weights
from biover_plugins.cohort.learning import fit_centres, fit_space
from biover_plugins.cohort.mixing import fit_mix
from biover_plugins.cohort.space import MAX_VIEW_PX, Points, Space, product, smallness

VIEW_WEIGHT = 0.8  # of the reference's low-resolution views beside its photos' 1, for a tiny probe
MAP_WEIGHTS = 0.05, 0.3  # beside the embedding's 1, for a large probe and for a tiny one
SHARED_LOOK_FROM = 0.33, 0.22  # the whitened maps' likeness from which it is discounted, for those two
FRONTAL_YAW = 24  # degrees; a probe that is turned further meets the reference's turned views
TRAIT_FROM = 0.1  # the cosine with a trait's direction from which a face counts as having it


#: References' photos and low-resolution views, and the crowding about the former.
_Placed = tuple[Points, Points, Floats]


@dataclass(frozen=True, eq=False)
class _Model:
    space: Space
    centres: Floats  # a column each
    #: By turn, for each template that is still in use.
    placed: WeakKeyDictionary[Features, dict[int, _Placed]] = field(default_factory=WeakKeyDictionary)


class CohortNormaliser(ArrayState):
    """Evens out strangers' scores across groups, traits and damage, once it is calibrated on strangers."""

    def __init__(
        self,
        neighbours: Annotated[int, Field(ge=1, description="The centres that measure crowding.")] = 6,
        site_gain: Annotated[
            float, Field(gt=0, description="On a small site's centres, which understate its crowding.")
        ] = 1.35,
        shared_look: Annotated[
            float, Field(ge=0, description="The discount for feature maps that share an unusual look.")
        ] = 0.45,
        shared_trait: Annotated[
            float, Field(ge=0, description="The discount for a known trait or damage that both faces have.")
        ] = 2.0,
    ) -> None:
        self.neighbours, self.site_gain = neighbours, site_gain
        self.shared_look, self.shared_trait = shared_look, shared_trait

    def learn(self, cohort: Cohort) -> None:
        rows = Features.concatenate([face.features for face in cohort.faces])
        space = fit_space(cohort.faces, cohort.layout.get("embedding", slice(rows.vectors.shape[1])).stop)
        state = {**space, **fit_centres(cohort.faces, Space(space).place(rows).embedding, self.site_gain)}
        self.restore(state)
        terms = [self._terms(block.references, block.probes) for block in cohort.blocks]
        self.restore({**state, "mix": fit_mix(cohort.blocks, terms)})

    def normalise(self, scores: Floats, references: Sequence[Features], probes: Sequence[Features]) -> Floats:
        cosine, discount = self._terms(references, probes)
        of_score, of_cosine, of_discount, offset = self.arrays["mix"]
        return of_score * scores + of_cosine * cosine - of_discount * discount + offset

    @functools.cached_property
    def model(self) -> _Model:
        centres = self.arrays["centres"] * self.arrays["steps"]
        return _Model(Space(self.arrays), np.ascontiguousarray(centres.T))

    def _terms(self, references: Sequence[Features], probes: Sequence[Features]) -> tuple[Floats, Floats]:
        """For each pair, its cosine in the cohort's space, and how much of that strangers would earn."""
        terms = np.empty((2, len(references), len(probes)), np.float32)
        turns = sorted({turn for reference in references for turn in _turns(reference)} - {0})
        nearest = np.array([_nearest_turn(probe, turns) for probe in probes])
        for turn in np.unique(nearest):
            columns = np.flatnonzero(nearest == turn).tolist()
            terms[:, :, columns] = self._terms_at(turn, references, [probes[index] for index in columns])
        return terms[0], terms[1]

    def _terms_at(
        self, turn: int, references: Sequence[Features], probes: Sequence[Features]
    ) -> tuple[Floats, Floats]:
        photos, views, crowding = self._placed(turn, references)
        (frames,) = self._pooled(probes, _frame_weights)
        small = np.array([np.average(smallness(p.conditions), weights=_frame_weights(p)) for p in probes])
        view_weight, map_weight = VIEW_WEIGHT * small, np.interp(small, (0, 1), MAP_WEIGHTS)
        cosine = _cosine(photos.embedding, views.embedding, frames.embedding, view_weight)
        discount = (crowding[:, None] + self._crowding(frames)) / 2
        discount += self.shared_trait * _shared_traits(photos, frames)
        if frames.map.size:
            of_maps = _cosine(photos.map, views.map, frames.map, view_weight)
            cosine = (cosine + map_weight * of_maps) / (1 + map_weight)
            look = photos.whitened @ frames.whitened.T - np.interp(small, (0, 1), SHARED_LOOK_FROM)
            discount += self.shared_look * np.maximum(look, 0)
        return cosine, discount

    def _placed(self, turn: int, references: Sequence[Features]) -> _Placed:
        known = self.model.placed.setdefault(references[0], {}) if len(references) == 1 else {}
        if turn not in known:
            photos, views = self._pooled(references, functools.partial(_photo_weights, turn), _view_weights)
            known[turn] = photos, views, self._crowding(photos)
        return known[turn]

    def _pooled(self, people: Sequence[Features], *weighings: Callable[[Features], Floats]) -> list[Points]:
        """For each way of weighing a person's rows, a point for each person."""
        points = self.model.space.place(Features.concatenate(people))
        starts = np.cumsum([0, *map(len, people)])[:-1]
        return [points.pooled(np.concatenate(list(map(weigh, people))), starts) for weigh in weighings]

    def _crowding(self, points: Points) -> Floats:
        """The mean likeness to the nearest centres."""
        likeness = product(points.embedding, self.model.centres)
        count = min(self.neighbours, likeness.shape[1])
        return np.partition(likeness, -count, axis=1)[:, -count:].mean(axis=1)


def _turns(reference: Features) -> list[int]:
    """For each row, the yaw that it was synthesised at; 0 for a photo or a low-resolution view."""
    pairs = zip(reference.views, reference.conditions, strict=True)
    return [round(one.yaw) if view and one.size > MAX_VIEW_PX else 0 for view, one in pairs]


def _nearest_turn(probe: Features, turns: Sequence[int]) -> int:
    """Of several frames, the most frontal decides."""
    yaw = min((condition.yaw for condition in probe.conditions), key=abs)
    return 0 if abs(yaw) <= FRONTAL_YAW else min([0, *turns], key=lambda turn: abs(turn - yaw))


def _photo_weights(turn: int, reference: Features) -> Floats:
    """The views that were synthesised at this turn stand in for the photos, where there are any."""
    turned = np.array(_turns(reference)) == turn
    chosen = turned if turn and turned.any() else [not view for view in reference.views]
    return np.array(chosen, np.float32)


def _view_weights(reference: Features) -> Floats:
    pairs = zip(reference.views, reference.conditions, strict=True)
    return np.array([bool(view) and condition.size <= MAX_VIEW_PX for view, condition in pairs], np.float32)


def _frame_weights(probe: Features) -> Floats:
    """A tiny frame counts for 0.4 of a large one, and a turned one for 0.45 of a frontal one."""
    turned = np.array([min(abs(condition.yaw) / 50, 1) for condition in probe.conditions], np.float32)
    return (1 - 0.6 * smallness(probe.conditions)) * (1 - 0.55 * turned) * quality_weights(probe.conditions)


def _shared_traits(references: Points, probes: Points) -> Floats:
    """0 unless both faces of a pair have one trait, so a holder who puts on glasses pays nothing."""
    first, second = (np.maximum(side.traits - TRAIT_FROM, 0) ** 2 for side in (references, probes))
    return np.sqrt(first @ second.T)


def _cosine(photos: Floats, views: Floats, probes: Floats, view_weight: Floats) -> Floats:
    """Of each probe with each reference's photo plus that probe's weight of its view."""
    across, within = np.vecdot(photos, views)[:, None], np.vecdot(views, views)[:, None]
    lengths = np.sqrt(1 + 2 * view_weight * across + view_weight**2 * within)
    return (photos @ probes.T + view_weight * (views @ probes.T)) / lengths
