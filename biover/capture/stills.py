"""The people in one still."""

from biover.capture.selection import Selection
from biover.capture.sightings import Sighting, describe, find
from biover.capture.tracks import CROWDED, MAX_PEOPLE
from biover.errors import AcquisitionError
from biover.faces import Box, Detection, Image
from biover.media import Frame
from biover.media.orientation import TURNS, Orientation
from biover.pipeline import Pipeline
from biover.portrait.upright import SURE

# A detector also fires on a large face that lies on its side, but less surely, and calls it frontal.
LARGE, FRONTAL = 90, 35  # px, degrees
MARGIN = 0.03  # of confidence, by which another turn must beat the still as it came


def sightings_in(pipeline: Pipeline, still: Frame, selection: Selection) -> list[Sighting]:
    area = selection.area(still)
    image, found = still.crop(area), selection.given(still)
    if not found:
        image, found = find(pipeline, image)
    turn, image, found = _upright(pipeline, image, found)
    boxes = {one: _in_frame(one.box, turn, image, area) for one in found}
    admitted = [one for one in found if selection.admits(boxes[one])]
    if len(admitted) > MAX_PEOPLE:
        raise AcquisitionError(CROWDED)
    return describe(pipeline, image, admitted, [boxes[one] for one in admitted], still.index)


def _upright(
    pipeline: Pipeline, image: Image, found: list[Detection]
) -> tuple[Orientation, Image, list[Detection]]:
    """A scan, or a phone's photo that has lost its metadata, may lie at any quarter turn."""
    doubtful = found and found[0].box.height >= LARGE and _surest(found) < SURE
    if doubtful and abs(pipeline.align(image, found[:1])[0].condition.yaw) < FRONTAL:
        others = [(turn, turned := turn.apply(image), pipeline.detect(turned)) for turn in TURNS[1:]]
        best = max(others, key=lambda other: _surest(other[2]))
        if _surest(best[2]) >= max(SURE - MARGIN, _surest(found) + MARGIN):
            return best
    return TURNS[0], image, found


def _surest(found: list[Detection]) -> float:
    return max((one.confidence for one in found), default=0)


def _in_frame(box: Box, turn: Orientation, image: Image, area: Box) -> Box:
    if turn != TURNS[0]:
        rows, columns = turn.stored(box.window(*image.shape[1::-1]), *image.shape[1::-1])
        box = Box(columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)
    return box._replace(x=box.x + area.x, y=box.y + area.y)
