"""The people in one still."""

from collections.abc import Iterator, Sequence

from biover import Box, Detection, FaceCrop, Frame, Framing, Image, Region, Steps
from biover.toolkit import BY_DEGREES, TURNS, Orientation, quarter_turns
from biover_plugins.tracking.observations import Observation, align_and_extract, detect_deinterlaced
from biover_plugins.tracking.settings import Settings

# A detector also fires on a large face that lies on its side, but less surely, and calls it frontal.
LARGE_PX, FRONTAL_DEGREES = 90, 35
_DEGREES = {turn: degrees for degrees, turn in BY_DEGREES.items()}


def observe_still(
    steps: Steps, region: Region, settings: Settings, still: Frame, number: int
) -> Iterator[Observation]:
    area = region.area(still)
    turn, image, found = _upright(steps, settings, *detect_deinterlaced(steps, still.crop(area)))
    boxes = {detection: _in_frame(detection.box, turn, image, area) for detection in found}
    admitted = [detection for detection in found if region.admits(boxes[detection])]
    for detection, (face, features) in zip(admitted, align_and_extract(steps, image, admitted), strict=True):
        crop = FaceCrop.around(image, detection, max(settings.context, steps.check_context))
        yield Observation(
            number, boxes[detection], crop, face, features, framing=Framing(rotate=_DEGREES[turn])
        )


def _upright(
    steps: Steps, settings: Settings, image: Image, found: Sequence[Detection]
) -> tuple[Orientation, Image, Sequence[Detection]]:
    """A scan, or a phone's photo that has lost its metadata, may lie at any quarter turn."""
    sure, margin = settings.upright_confidence, settings.turn_margin
    doubtful = found and found[0].box.height >= LARGE_PX and _confidence(found) < sure
    if doubtful and abs(steps.align(image, found[:1])[0].condition.yaw) < FRONTAL_DEGREES:
        best = max(quarter_turns(image, steps.detect, TURNS[1:]), key=lambda turned: _confidence(turned[2]))
        if _confidence(best[2]) >= max(sure - margin, _confidence(found) + margin):
            return best
    return TURNS[0], image, found


def _confidence(found: Sequence[Detection]) -> float:
    return max((detection.confidence for detection in found), default=0)


def _in_frame(box: Box, turn: Orientation, image: Image, area: Box) -> Box:
    if turn != TURNS[0]:
        rows, columns = turn.stored(box.window(*image.shape[1::-1]), *image.shape[1::-1])
        box = Box(columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)
    return box._replace(x=box.x + area.x, y=box.y + area.y)
