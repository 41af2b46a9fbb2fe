"""The faces on a page that may lie at any quarter turn."""

import math
from dataclasses import replace

import numpy as np

from biover import Detection, Image, Steps
from biover.toolkit import TURNS, Orientation, quarter_turns, shrunk
from biover_plugins.passport.upright import looks_upright

_SURVEY_SIDE = 1800  # px; on an A4 sheet this leaves a passport's face 90 px high or more
_SMALL = 0.3  # of the page's longer side; a smaller face is looked at again, close up
_MAX_FACES = 32

_FAVOUR = 0.01  # settles a near tie, for a face that looks upright and for the page as it came


def search(steps: Steps, page: Image, upright_confidence: float) -> tuple[Image, list[Detection]]:
    """The page turned upright, and the faces on it. A plain upright photo costs one detection."""
    shrink = math.ceil(max(page.shape) / _SURVEY_SIDE)
    survey, small = shrunk(page, shrink), _SMALL * max(page.shape)
    best, chosen, faces = -math.inf, TURNS[0], list[Detection]()
    for turn, turned, detections in quarter_turns(survey, steps.detect):
        found = [detection.moved(shrink) for detection in detections[:_MAX_FACES]]
        found = [
            close_up(steps, page, detection, turn) if detection.box.height < small else detection
            for detection in found
        ]
        if not found:
            continue
        surest = max(found, key=lambda detection: detection.confidence)
        upright = looks_upright(turned, surest.moved(1 / shrink))
        merit = surest.confidence + _FAVOUR * (2 * upright + (turn == TURNS[0]))
        if merit > best:
            best, chosen, faces = merit, turn, found
        if upright and surest.confidence >= upright_confidence:
            break
    return chosen.apply(page), faces


def close_up(steps: Steps, page: Image, rough: Detection, turn: Orientation = TURNS[0]) -> Detection:
    """The face as a photo of it alone would show it. Print that only looked like a face loses confidence."""
    size = turn.size(*page.shape[1::-1])
    rows, columns = window = rough.box.grown(1.7).window(*size)
    shrink = max(int(rough.box.height / 256), 1)
    part = page[turn.stored(window, *size)]
    found = steps.detect(np.ascontiguousarray(turn.apply(shrunk(part, shrink)))) if part.size else []
    again = [detection.moved(shrink, columns.start, rows.start) for detection in found]
    same = [detection for detection in again if detection.box.overlap(rough.box) > 0.3]
    return max(
        same,
        key=lambda detection: detection.confidence,
        default=replace(rough, confidence=rough.confidence / 2),
    )
