"""Sorting sightings into people, so that no two people are blended and no one is counted twice."""

import math
from dataclasses import dataclass

from biover.capture.sightings import Sighting
from biover.capture.tracks import Track
from biover.faces import Features
from biover.pipeline import Pipeline

FUSED = 8  # frames kept of each person
ALIKE_DEGREES, ALIKE_SECONDS = 10, 0.5  # frames closer than this in yaw and in time tell much the same


@dataclass(eq=False)
class _Person:
    kept: list[Sighting]
    last: Sighting
    span: tuple[float, float] | None  # in the last clip that showed them
    displaced: bool = False  # the trail that they were last on has passed to someone else

    def leads_to(self, sighting: Sighting) -> bool:
        """Whether motion links the two. Stills have no trail, and count as linked to each other."""
        return sighting.trail is self.last.trail and not self.displaced

    def could_be(self, sighting: Sighting) -> bool:
        """No one is in two places at once. Frames and times can be compared only within a file."""
        if sighting.file != self.last.file:
            return True
        if sighting.span and self.span:
            return sighting.trail is self.last.trail or sighting.span[0] > self.span[1]
        return sighting.frame != self.last.frame

    def add(self, sighting: Sighting) -> None:
        self.kept.append(sighting)
        if self.span and sighting.span and sighting.file == self.last.file:
            self.span = self.span[0], max(self.span[1], sighting.span[1])
        else:
            self.span = sighting.span or self.span
        self.last, self.displaced = sighting, False
        if len(self.kept) > FUSED:
            self.kept.remove(min(self.kept, key=self._worth))

    def _worth(self, sighting: Sighting) -> float:
        """Its quality, less up to half if another kept frame is much the same."""
        repeated = max(_redundancy(sighting, other) for other in self.kept if other is not sighting)
        return sighting.quality * (1 - repeated / 2)

    def track(self) -> Track:
        kept = sorted(self.kept, key=lambda sighting: sighting.frame)
        return Track(
            Features.concatenate([sighting.features for sighting in kept]),
            tuple(sighting.face for sighting in kept),
            tuple(sighting.frame for sighting in kept),
            kept[0].box,
            self.span,
        )


def _redundancy(one: Sighting, other: Sighting) -> float:
    turn = abs(one.face.condition.yaw - other.face.condition.yaw)
    return math.exp(-turn / ALIKE_DEGREES - abs((one.time or 0) - (other.time or 0)) / ALIKE_SECONDS)


class Crowd:
    """Each sighting joins the person most like it, or else starts a new one."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._people: list[_Person] = []

    def __len__(self) -> int:
        return len(self._people)

    def add(self, sighting: Sighting) -> None:
        candidates = [(self._likeness(one, sighting), one) for one in self._people if one.could_be(sighting)]
        likeness, person = max(candidates, key=lambda candidate: candidate[0], default=(0.0, None))
        for other in self._people:
            if sighting.trail and other.last.trail is sighting.trail:
                other.displaced = True
        if person and likeness >= 0:
            person.add(sighting)
        else:
            self._people.append(_Person([sighting], sighting, sighting.span))

    def _likeness(self, person: _Person, sighting: Sighting) -> float:
        known = Features.concatenate([one.features for one in (*person.kept, person.last)])
        return self._pipeline.link(known, sighting.features, person.leads_to(sighting))

    def tracks(self) -> tuple[Track, ...]:
        return tuple(person.track() for person in self._people)
