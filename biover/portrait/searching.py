"""The faces on a page that may lie at any quarter turn."""

import math
from dataclasses import replace

import numpy as np

from biover.faces import Detection, Image
from biover.media.frames import shrunk
from biover.media.orientation import TURNS, Orientation
from biover.pipeline import Pipeline
from biover.portrait.upright import SURE, looks_upright

_SURVEY_SIDE = 1800  # px; on an A4 sheet this leaves a passport's face 90 px high or more
_SMALL = 0.3  # of the page's longer side; a smaller face is looked at again, close up
_MOST_FACES = 32

_FAVOUR = 0.01  # settles a near tie, for a face that looks upright and for the page as it came


def search(pipeline: Pipeline, page: Image) -> tuple[Image, list[Detection]]:
    """The page turned upright, and the faces on it. A plain upright photo costs one detection."""
    shrink = math.ceil(max(page.shape) / _SURVEY_SIDE)
    survey, small = shrunk(page, shrink), _SMALL * max(page.shape)
    best, chosen, faces = -math.inf, TURNS[0], list[Detection]()
    for turn in TURNS:
        turned = turn.apply(survey)
        found = [one.moved(shrink) for one in pipeline.detect(turned)[:_MOST_FACES]]
        found = [close_up(pipeline, page, one, turn) if one.box.height < small else one for one in found]
        if not found:
            continue
        surest = max(found, key=lambda one: one.confidence)
        upright = looks_upright(turned, surest.moved(1 / shrink))
        merit = surest.confidence + _FAVOUR * (2 * upright + (turn == TURNS[0]))
        if merit > best:
            best, chosen, faces = merit, turn, found
        if upright and surest.confidence >= SURE:
            break
    return chosen.apply(page), faces


def close_up(pipeline: Pipeline, page: Image, rough: Detection, turn: Orientation = TURNS[0]) -> Detection:
    """The face as a photo of it alone would show it. Print that only looked like a face loses confidence."""
    size = turn.size(*page.shape[1::-1])
    rows, columns = window = rough.box.grown(1.7).window(*size)
    shrink = max(int(rough.box.height / 256), 1)
    part = page[turn.stored(window, *size)]
    found = pipeline.detect(np.ascontiguousarray(turn.apply(shrunk(part, shrink)))) if part.size else []
    again = [one.moved(shrink, columns.start, rows.start) for one in found]
    same = [one for one in again if one.box.overlap(rough.box) > 0.3]
    return max(same, key=lambda one: one.confidence, default=replace(rough, confidence=rough.confidence / 2))
