"""Four small networks on gradient histograms: one proposes faces, two place landmarks, and one judges."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from biover import Floats, State
from biover.toolkit import CELL, MIRRORED, Perceptron, histograms, unnest
from biover_plugins.classical.frames import CLOSE, SCAN, WIDE, Points, Pyramid, Window, frames_of

_CELLS = SCAN.side // CELL
_MARGIN = 2 * CELL  # lets a window hang over the picture's edge


class FaceFinder:
    def __init__(self, state: State) -> None:
        self.scan, self.wide, self.close, self.judge = (
            Perceptron(unnest(name, state)) for name in ("scan", "wide", "close", "judge")
        )

    def propose(self, pyramid: Pyramid, unit: float, odds: float, most: int) -> Points:
        """The upright frames of this size whose log odds of holding a face peak above `odds`, best first."""
        step = unit * SCAN.span / SCAN.side
        extent = np.array(pyramid.levels[0].shape[::-1]) / step + 2 * _MARGIN
        size = CELL * np.ceil(extent / CELL).astype(int)
        corner = -_MARGIN * step * (1 + 1j)
        cells = histograms(pyramid.sample(corner, step, np.maximum(size, SCAN.side).tolist())[None])[0]
        windows = sliding_window_view(cells, (_CELLS, _CELLS), axis=(1, 2)).transpose(1, 0, 3, 4, 2)
        scores = np.stack([self.scan(row.reshape(-1, row.shape[-1]).T)[:, 0] for row in windows])
        peaks = scores >= cv2.dilate(scores, np.ones((3, 3), np.uint8))
        rows, columns = np.nonzero(peaks & (scores > odds))
        best = np.argsort(-scores[rows, columns], kind="stable")[:most]
        origins = corner + step * (CELL * (columns + 1j * rows)[best] + (SCAN.side - 1) / 2 * (1 + 1j))
        return np.column_stack([origins, np.full(len(origins), unit)])

    def promising(self, pyramid: Pyramid, frames: Points, odds: float) -> Points:
        """A quick look, with no mirror: the frames brought onto their faces, less those below `odds`."""
        for network, window in [(self.wide, WIDE), (self.wide, WIDE), (self.close, CLOSE)]:
            seen = network(window.describe(window.cut(pyramid, frames))).view(np.complex64)
            frames = frames_of(frames[:, :1] + frames[:, 1:] * seen)
        return frames[self.judge(CLOSE.describe(CLOSE.cut(pyramid, frames)))[:, 0] > odds]

    def locate(self, pyramid: Pyramid, frames: Points) -> Points:
        """The five landmarks. Each step looks through the frame that the last one's landmarks set."""
        for network, window in [(self.wide, WIDE)] * 2 + [(self.close, CLOSE)] * 2:
            landmarks = _step(network, window, pyramid, frames)
            frames = frames_of(landmarks)
        return landmarks

    def odds(self, pyramid: Pyramid, landmarks: Points) -> Floats:
        """The log odds that the landmarks sit on a face."""
        frames = frames_of(landmarks)
        outputs = [
            self.scan(_both_ways(SCAN, pyramid, frames)),
            self.judge(_both_ways(CLOSE, pyramid, frames)),
        ]
        return np.reshape(outputs, (4, -1)).mean(axis=0)


def _step(network: Perceptron, window: Window, pyramid: Pyramid, frames: Points) -> Points:
    seen, mirrored = network(_both_ways(window, pyramid, frames)).view(np.complex64).reshape(2, -1, 5)
    return frames[:, :1] + frames[:, 1:] * (seen - mirrored[:, MIRRORED].conj()) / 2


def _both_ways(window: Window, pyramid: Pyramid, frames: Points) -> Floats:
    windows = window.cut(pyramid, frames)
    return window.describe(np.concatenate([windows, windows[..., ::-1]]))
