"""The faces on a page that may lie at any quarter turn."""

import math
from dataclasses import replace

import numpy as np

from biover.faces import Detection, Image
from biover.media.frames import shrunk
from biover.media.orientation import EXIF, Orientation
from biover.pipeline import Pipeline

_TURNS = (Orientation(), EXIF[6], EXIF[8], EXIF[3])
_SURVEY_SIDE = 1800  # px; on an A4 sheet this leaves a passport's face 90 px high or more
_SMALL = 0.3  # of the page's longer side; a smaller face is looked at again, close up
_MOST_FACES = 32

# Detectors also fire on a face that is sideways or upside down, with wrong landmarks and less confidence.
_SURE = 0.9
_UPRIGHT_FAVOUR = 0.01


def search(pipeline: Pipeline, page: Image) -> tuple[Image, list[Detection]]:
    """The page turned upright, and the faces on it. A plain upright photo costs one detection."""
    shrink = math.ceil(max(page.shape) / _SURVEY_SIDE)
    survey, small = shrunk(page, shrink), _SMALL * max(page.shape)
    best, chosen, faces = 0.0, _TURNS[0], list[Detection]()
    for turn in _TURNS:
        found = [one.moved(shrink) for one in pipeline.detect(turn.apply(survey))[:_MOST_FACES]]
        found = [close_up(pipeline, page, one, turn) if one.box.height < small else one for one in found]
        confidence = max((one.confidence for one in found), default=-math.inf)
        merit = confidence + (_UPRIGHT_FAVOUR if turn == _TURNS[0] else 0)
        if merit > best or not faces:
            best, chosen, faces = merit, turn, found
        if confidence >= _SURE:
            break
    return chosen.apply(page) if faces else page, faces


def close_up(pipeline: Pipeline, page: Image, rough: Detection, turn: Orientation = _TURNS[0]) -> Detection:
    """The face as a photo of it alone would show it. Print that only looked like a face loses confidence."""
    size = turn.size(*page.shape[1::-1])
    rows, columns = window = rough.box.grown(1.7).window(*size)
    shrink = max(int(rough.box.height / 256), 1)
    part = page[turn.stored(window, *size)]
    found = pipeline.detect(np.ascontiguousarray(turn.apply(shrunk(part, shrink)))) if part.size else []
    again = [one.moved(shrink, columns.start, rows.start) for one in found]
    same = [one for one in again if one.box.overlap(rough.box) > 0.3]
    return max(same, key=lambda one: one.confidence, default=replace(rough, confidence=rough.confidence / 2))
