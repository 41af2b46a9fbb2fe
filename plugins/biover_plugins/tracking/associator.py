"""Sorting observations into people, so that no two people are blended and no one is counted twice."""

import math
from dataclasses import dataclass, field

from biover import Features, Steps, Track
from biover_plugins.tracking.observations import Observation

# Frames closer than this in yaw and in time tell much the same.
REDUNDANT_DEGREES, REDUNDANT_SECONDS = 10, 0.5


@dataclass(eq=False)
class _Person:
    kept: list[Observation]
    last: Observation
    span: tuple[float, float] | None  # in the last clip that showed them
    in_view: list[tuple[int, int]] = field(default_factory=list)
    displaced: bool = False  # the tracklet that they were last on has passed to someone else

    def leads_to(self, observation: Observation) -> bool:
        """Whether motion links the two. Stills have no tracklet, and count as linked to each other."""
        return observation.tracklet is self.last.tracklet and not self.displaced

    def could_be(self, observation: Observation) -> bool:
        """No one is in two places at once. Frames and times can be compared only within a file."""
        if observation.file != self.last.file:
            return True
        if observation.span and self.span:
            return observation.tracklet is self.last.tracklet or observation.span[0] > self.span[1]
        return observation.frame != self.last.frame

    def add(self, observation: Observation, max_frames: int) -> None:
        self.kept.append(observation)
        first, last = observation.in_view or (observation.frame, observation.frame)
        if observation.in_view and self.in_view and observation.file == self.last.file:
            first = self.in_view.pop()[0]
        self.in_view.append((first, last))
        if self.span and observation.span and observation.file == self.last.file:
            self.span = self.span[0], max(self.span[1], observation.span[1])
        else:
            self.span = observation.span or self.span
        self.last, self.displaced = observation, False
        if len(self.kept) > max_frames:
            self.kept.remove(min(self.kept, key=self._worth))

    def _worth(self, observation: Observation) -> float:
        """Its quality, less up to half if another kept frame is much the same."""
        repeated = max(_redundancy(observation, other) for other in self.kept if other is not observation)
        return observation.quality * (1 - repeated / 2)

    def track(self) -> Track:
        kept = sorted(self.kept, key=lambda observation: observation.frame)
        return Track(
            Features.concatenate([observation.features for observation in kept]),
            tuple(observation.face for observation in kept),
            tuple(observation.crop for observation in kept),
            tuple(observation.frame for observation in kept),
            kept[0].box,
            self.span,
            in_view=tuple(self.in_view),
            latest_box=self.last.box,
            framing=kept[0].framing,
        )


def _redundancy(first: Observation, second: Observation) -> float:
    turn = abs(first.face.condition.yaw - second.face.condition.yaw)
    gap = abs((first.crop.time or 0) - (second.crop.time or 0))
    return math.exp(-turn / REDUNDANT_DEGREES - gap / REDUNDANT_SECONDS)


class Associator:
    """Each observation joins the person most like it, or else starts a new one."""

    def __init__(self, steps: Steps, max_frames: int) -> None:
        self._steps, self._max_frames = steps, max_frames
        self._people: list[_Person] = []

    def __len__(self) -> int:
        return len(self._people)

    def add(self, observation: Observation) -> None:
        candidates = [
            (self._likeness(known, observation), known)
            for known in self._people
            if known.could_be(observation)
        ]
        likeness, person = max(candidates, key=lambda candidate: candidate[0], default=(0.0, None))
        for other in self._people:
            if observation.tracklet and other.last.tracklet is observation.tracklet:
                other.displaced = True
        if person and likeness >= 0:
            person.add(observation, self._max_frames)
        else:
            self._people.append(_Person([], observation, observation.span))
            self._people[-1].add(observation, self._max_frames)

    def _likeness(self, person: _Person, observation: Observation) -> float:
        known = Features.concatenate([earlier.features for earlier in (*person.kept, person.last)])
        followed = person.leads_to(observation)
        likeness = self._steps.link(known, observation.features, followed)
        if likeness is not None:
            return likeness
        # With no scorer to vouch for it, only real motion links two frames. Stills may show anyone.
        return 0.0 if followed and observation.tracklet else -1.0

    def tracks(self) -> tuple[Track, ...]:
        return tuple(person.track() for person in self._people)
