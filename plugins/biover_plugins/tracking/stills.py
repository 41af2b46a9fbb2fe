"""The people in one still."""

from collections.abc import Iterator

from biover import Box, FaceCrop, Frame, Framing, Image, Region, Steps
from biover.toolkit import BY_DEGREES, TURNS, Orientation
from biover_plugins.tracking.observations import Observation, align_and_extract, detect_deinterlaced
from biover_plugins.tracking.settings import Settings
from biover_plugins.tracking.turning import still_turn


def observe_still(
    steps: Steps, region: Region, settings: Settings, still: Frame, number: int
) -> Iterator[Observation]:
    area = region.area(still)
    degrees, image, found = still_turn(steps, settings, *detect_deinterlaced(steps, still.crop(area)))
    boxes = {detection: _in_frame(detection.box, BY_DEGREES[degrees], image, area) for detection in found}
    admitted = [detection for detection in found if region.admits(boxes[detection])]
    for detection, (face, features) in zip(admitted, align_and_extract(steps, image, admitted), strict=True):
        crop = FaceCrop.around(image, detection, max(settings.context, steps.check_context))
        yield Observation(number, boxes[detection], crop, face, features, framing=Framing(rotate=degrees))


def _in_frame(box: Box, turn: Orientation, image: Image, area: Box) -> Box:
    if turn != TURNS[0]:
        rows, columns = turn.stored(box.window(*image.shape[1::-1]), *image.shape[1::-1])
        box = Box(columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)
    return box._replace(x=box.x + area.x, y=box.y + area.y)
