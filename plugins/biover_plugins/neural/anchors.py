"""Reading faces off YuNet's output grids."""

from collections.abc import Sequence

import numpy as np

from biover import Box, Detection, Floats

STRIDES = (8, 16, 32)
MAX_FACES = 200


def decode(outputs: Sequence[Floats], width: int, threshold: float) -> list[Detection]:
    """The faces in a picture of that width, most confident first.

    Several grid cells answer for each face. Their weighted mean gives steadier landmarks than the best alone.
    """
    cells = np.concatenate(
        [_cells(outputs[level::3], width, threshold / 2, s) for level, s in enumerate(STRIDES)]
    )
    found: list[Detection] = []
    while len(cells) and len(found) < MAX_FACES and (best := cells[cells[:, 0].argmax()])[0] >= threshold:
        distance = np.hypot(*(cells[:, 1:3] - best[1:3]).T) / np.maximum(cells[:, 4], best[4])
        voters = cells[(distance < 0.2) & (cells[:, 0] > 0.6 * best[0])]
        weights = voters[:, 0] ** 4
        x, y, w, h, *points = (weights @ voters[:, 1:] / weights.sum()).tolist()
        found.append(Detection(Box(x - w / 2, y - h / 2, w, h), np.reshape(points, (5, 2)), float(best[0])))
        cells = cells[distance >= 0.45]
    return found


def _cells(grids: Sequence[Floats], width: int, threshold: float, stride: int) -> Floats:
    """A row for each cell that sees a face: its confidence, the box's centre and size, and the landmarks."""
    kind, presence, boxes, points = grids
    confidence = np.sqrt(kind * presence)
    seeing = np.flatnonzero(confidence > threshold)
    origins = np.column_stack(np.divmod(seeing, width // stride)[::-1])
    places = [origins + boxes[seeing, :2], np.exp(boxes[seeing, 2:]), np.tile(origins, 5) + points[seeing]]
    return np.hstack([confidence[seeing], np.hstack(places) * stride])
