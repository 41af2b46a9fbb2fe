"""Which way up a still or a clip is. A scan, a phone's file or a corridor camera may lie at any quarter turn.

A detector also fires on a face that is on its side or upside down, but less surely. Its confidence decides.
A score never does, or a stranger would get four tries.
"""

from collections.abc import Sequence

import numpy as np

from biover import Detection, FaceCrop, Floats, Frame, Image, Steps
from biover.toolkit import BY_DEGREES, Pyramid
from biover_plugins.tracking.settings import Settings

DEGREES = tuple(BY_DEGREES)  # upright first
CONTEXT, SIDE = 1.7, 112  # of the square in which a face is tried at each turn: in its heights, and in px
LARGE_PX = 90  # a face this high is found more surely, whichever way up it is
SETTLED, MAX_TRIES = 0.15, 40  # the lead in summed confidence, or the faces tried, that ends a clip's search
EMPTY_INTERVAL_S = 2.0  # between searches of a recording's other turns, while it has shown no face


def still_turn(
    steps: Steps, settings: Settings, image: Image, found: Sequence[Detection]
) -> tuple[int, Image, Sequence[Detection]]:
    """The degrees clockwise that put the still upright, the still so turned, and its faces."""
    sure, margin, confidence = settings.upright_confidence, settings.turn_margin, _confidence(found)
    if found and confidence >= (sure if found[0].box.height >= LARGE_PX else sure - margin):
        return 0, image, found
    if found:
        upright, *others = _by_turn(steps, _about(image, found[0]))
        if upright > max(others):
            return 0, image, found
    pictures = {degrees: BY_DEGREES[degrees].apply(image) for degrees in DEGREES[1:]}
    tried = [(degrees, picture, steps.detect(picture)) for degrees, picture in pictures.items()]
    best = max(tried, key=lambda turned: _confidence(turned[2]))
    return best if _confidence(best[2]) >= max(sure - 2 * margin, confidence + margin) else (0, image, found)


class ClipTurn:
    """The evidence on one clip. It costs nothing once a clear, upright face has been seen."""

    def __init__(self, steps: Steps, settings: Settings) -> None:
        self._steps, self._settings = steps, settings
        self._evidence = np.array([settings.turn_margin, 0, 0, 0])
        self._tries, self._next_empty = 0, 0.0

    @property
    def degrees(self) -> int:
        return DEGREES[self._evidence.argmax()]

    def weigh(self, frame: Frame, time: float, found: Sequence[Detection]) -> None:
        """`frame` is turned by `degrees` already, and `found` is what a sweep of it gave."""
        second, first = np.sort(self._evidence)[-2:]
        if first - second >= SETTLED or self._tries >= MAX_TRIES:
            return
        if _confidence(found) >= self._settings.upright_confidence:
            self._evidence[self._evidence.argmax()] += SETTLED
        elif found:
            self._tries += 1
            surest = max(found, key=lambda face: face.confidence)
            area = surest.box.grown(CONTEXT).clipped(frame.width, frame.height)
            self._add(_about(frame.crop(area), surest.moved(1, -area.x, -area.y)))
        elif not frame.live and time >= self._next_empty:
            self._next_empty = time + EMPTY_INTERVAL_S
            self._add(frame.pixels(2 if frame.height * frame.width > 1e6 else 1))

    def _add(self, picture: Image) -> None:
        confidences, settings = _by_turn(self._steps, picture), self._settings
        if confidences.max() >= settings.upright_confidence - 2 * settings.turn_margin:
            self._evidence[[DEGREES.index((self.degrees + degrees) % 360) for degrees in DEGREES]] += (
                confidences
            )


def _about(image: Image, face: Detection) -> Image:
    crop = FaceCrop.around(image, face, CONTEXT).image
    return Pyramid(crop).resized(SIDE / max(crop.shape))


def _by_turn(steps: Steps, picture: Image) -> Floats:
    return np.array([_confidence(steps.sweep(turn.apply(picture))) for turn in BY_DEGREES.values()])


def _confidence(found: Sequence[Detection]) -> float:
    return max((detection.confidence for detection in found), default=0)
