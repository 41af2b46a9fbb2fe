"""A close look at one face, by the second network of a `detector_network`."""

import math

from biover import Box, Detection, State
from biover.inference import Network, Recipe
from biover.toolkit import Pyramid
from biover_plugins.detection.windows import Window

ARRAYS = "look", "close_up"  # of a trained `detector_network`, which this needs


class Look:
    def __init__(self, state: State) -> None:
        self._side, self._height, self._unit = state["close_up"].tolist()
        self._network = Network(state["look"].tobytes(), Recipe((self._side, self._side)))

    def at(self, pyramid: Pyramid, box: Box) -> Detection:
        window, unit = Window.about(box, self._side, self._height, mirrored=False), self._unit
        (row,) = self._network(window.cut(pyramid))
        logit, x, y, *log_size = row[:5].tolist()
        width, height = (unit * math.exp(min(max(value, 0), 3)) for value in log_size)
        inside = Box(unit * x - width / 2, unit * y - height / 2, width, height)
        landmarks = unit * row[5:].reshape(5, 2).astype(float)
        return window.outside(Detection(inside, landmarks, (1 + math.tanh(logit / 2)) / 2))
