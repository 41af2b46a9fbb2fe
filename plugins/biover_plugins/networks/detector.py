"""A small face detector: one network scans a picture, and another looks closely at each face."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from biover import Box, Detection, Floats, Image, State
from biover.toolkit import transform, warp
from biover_plugins.networks import muon
from biover_plugins.networks.labels import Label
from biover_plugins.networks.layers import Residual, convolution, exported, standardised
from biover_plugins.networks.loop import as_batch, optimise
from biover_plugins.networks.scenes import SIDE, Scenes, lying

#: Each grid's stride, and the heights of the faces that it answers for.
GRIDS = {8: (0, 36), 16: (28, 72), 32: (58, 999)}
WINDOW, FACE = 48, 34  # px, of a close-up and of the face in it
UNIT = 8  # px; a close-up's places are in these, from its corner
VALUES = 15  # of a face: its logit, its box's centre and log size, and its landmarks
BATCH, RATE, DECAY = 16, 0.015, 0.05
CLOSE_UPS, FALSE_ALARMS = 3, 20  # of each face, and of a batch
PRIOR = 1.1  # added to every logit, since training shows far more false alarms than use does

_CELLS = np.array([(x, y, step) for step in GRIDS for y in range(SIDE // step) for x in range(SIDE // step)])
_STRIDES = _CELLS[:, 2:]
_CENTRES = (_CELLS[:, :2] + 0.5) * _STRIDES
_ORIGINS = np.tile(_CELLS[:, :2], 7) * np.r_[1, 1, 0, 0, np.ones(10)]
_RANGES = np.array([GRIDS[step] for step in _CELLS[:, 2]])

CloseUp = tuple[Image, Floats]  # with its target


class Scan(nn.Module):
    """Gives a row for each cell of the three grids, laid out as YuNet's are."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = convolution(3, 16, 4, kernel=4)
        widths = [(16, 24), (24, 48), (48, 64)]
        self.levels = nn.ModuleList(
            nn.Sequential(convolution(inputs, width, 2), convolution(width, width))
            for inputs, width in widths
        )
        self.heads = nn.ModuleList(nn.Conv2d(width, VALUES, 3, padding=1) for _, width in widths)

    def forward(self, pixels: Tensor) -> Tensor:
        features, grids = self.stem(pixels - 128), []
        for level, head in zip(self.levels, self.heads, strict=True):
            features = level(features)
            grids.append(head(features).permute(0, 2, 3, 1).reshape(pixels.shape[0], -1, VALUES))
        cells = torch.cat(grids, 1)
        return torch.cat([cells[..., :1], cells], 2)


class Look(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            convolution(3, 16, 2, kernel=4),
            convolution(16, 32, 2),
            convolution(32, 32),
            convolution(32, 56, 2),
            Residual(56),
            convolution(56, 96, 2),
            convolution(96, 128, kernel=3, stride=3),
            nn.Flatten(),
            nn.Linear(128, VALUES),
        )
        centred = Box(WINDOW / 2 - 0.38 * FACE, (WINDOW - FACE) / 2, 0.76 * FACE, FACE)
        self._usual = torch.tensor(
            _row(Detection(centred, np.full((5, 2), WINDOW / 2)), UNIT) * (np.arange(VALUES) > 0)
        )

    def forward(self, pixels: Tensor) -> Tensor:
        return self.layers(standardised(pixels)) + self._usual.float()


def train_detector(labels: list[Label], images: int, checkpoint: Path | None) -> State:
    # Turned faces are rare, and the harder to place.
    scenes = Scenes([label.crop for label in labels for _ in range(1 + round(abs(label.face_yaw) / 20))])
    scan, look = Scan(), Look()
    both = nn.ModuleList([scan, look]).to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def step(rng: Generator) -> float:
        pictures, faces = zip(*(scenes.draw(rng) for _ in range(BATCH)), strict=True)
        cells, targets = (
            scan(as_batch(pictures))[..., 1:],
            np.stack([_cell_targets(found) for found in faces]),
        )
        close_ups = [*_false_alarms(pictures, faces, cells.detach().numpy())]
        for picture, found in zip(pictures, faces, strict=True):
            close_ups += [_close_up(picture, face, rng) for face in found for _ in range(CLOSE_UPS)]
        # Which way up a picture is rests on a lying face's low confidence.
        upright = close_ups[FALSE_ALARMS::CLOSE_UPS]
        close_ups += [(lying(window, rng), np.zeros(VALUES)) for window, _ in upright]
        windows, wanted = zip(*close_ups, strict=True)
        loss = _loss(cells, targets, 1) + _loss(look(as_batch(windows)), np.stack(wanted), 6)
        loss.backward()  # type: ignore[no-untyped-call]
        return loss.item()

    optimise(both, muon.optimisers(both, RATE, DECAY), step, -(-images // BATCH), checkpoint)
    with torch.no_grad():
        for name, bias in both.named_parameters():
            if name.endswith("bias") and len(bias) == VALUES:
                bias[0] += PRIOR
    close_up = np.array([WINDOW, FACE, UNIT])
    return {"scan": exported(scan, SIDE), "look": exported(look, WINDOW), "close_up": close_up}


def _row(face: Detection, unit: float | Floats) -> Floats:
    places = np.r_[face.box.centre, face.box.width, face.box.height, face.landmarks.ravel()] / unit
    places[..., 2:4] = np.log(places[..., 2:4])
    return np.insert(places, 0, 1, axis=-1)


def _cell_targets(faces: list[Detection]) -> Floats:
    """A cell near a face's centre must find it. One a little further out may or may not, which is -1."""
    targets = np.zeros((len(_CELLS), VALUES))
    for face in faces:
        height, distances = face.box.height, np.abs(_CENTRES - face.box.centre).max(axis=1)
        reach = np.maximum(0.2 * height, 0.6 * _STRIDES[:, 0])
        targets[(distances < 1.8 * reach) & (targets[:, 0] == 0), 0] = -1
        own = (distances < reach) & (_RANGES[:, 0] <= height) & (height <= _RANGES[:, 1])
        nearly = (distances < reach) & (_RANGES[:, 0] <= 3 * height) & (height <= 3 * _RANGES[:, 1])
        # A cell that may answer still learns where the face is, so that it never gives a wild box.
        targets[nearly] = _row(face, _STRIDES[nearly]) - np.insert(_ORIGINS[nearly], 0, 0, axis=1)
        targets[nearly & ~own, 0] = -2
    return targets


def _loss(outputs: Tensor, targets: Floats, place_weight: float) -> Tensor:
    wanted = torch.from_numpy(targets).float()
    kinds = wanted[..., 0]
    judged, placed = kinds >= 0, (kinds == 1) | (kinds == -2)
    wrong = functional.binary_cross_entropy_with_logits(outputs[judged][:, 0], kinds[judged], reduction="sum")
    heights = wanted[placed][:, 4:5].exp()
    scales = torch.cat(
        [1 / heights.expand(-1, 2), torch.full((len(heights), 2), 0.5), 2 / heights.expand(-1, 10)], 1
    )
    misplaced = ((outputs[placed][:, 1:] - wanted[placed][:, 1:]).abs() * scales).mean(dim=1).sum()
    return wrong / (kinds == 1).sum().clamp(min=1) + 4 * place_weight * misplaced / max(len(heights), 1)


def _window(x: float, y: float, height: float) -> Floats:
    zoom = FACE / height
    return np.array(
        [[zoom, 0, (WINDOW - 1) / 2 - zoom * (x - 0.5)], [0, zoom, (WINDOW - 1) / 2 - zoom * (y - 0.5)]]
    )


def _close_up(picture: Image, face: Detection, rng: Generator) -> CloseUp:
    """About a box that is as far out as the scan's may be."""
    error, box = rng.choice([0.03, 0.1]), face.box
    x, y = box.centre + box.height * rng.normal(0, error, 2)
    matrix = _window(x, y, box.height * math.exp(rng.normal(0, 1.6 * error)))
    zoom, (left, top) = matrix[0, 0], transform(matrix, np.subtract(box[:2], 0.5)) + 0.5
    inside = Detection(Box(left, top, zoom * box.width, zoom * box.height), transform(matrix, face.landmarks))
    return warp(picture, matrix, WINDOW), _row(inside, UNIT)


def _false_alarms(
    pictures: tuple[Image, ...], faces: tuple[list[Detection], ...], cells: Floats
) -> Iterator[CloseUp]:
    """Close-ups of what the scan most takes for a face, and is none."""
    centres = (cells[..., 1:3] + _CELLS[:, :2]) * _STRIDES
    heights = (np.exp(cells[..., 4].clip(0, 2)) * _STRIDES[:, 0]).clip(12, 140)
    logits = cells[..., 0].copy()
    for index, found in enumerate(faces):
        for face in found:
            near = np.abs(centres[index] - face.box.centre).max(axis=1) < 0.4 * face.box.height
            logits[index, near & (np.abs(np.log(heights[index] / face.box.height)) < 0.65)] = -np.inf
    # At most two of a scene, since neighbouring cells see the same thing.
    best = [(index, cell) for index, row in enumerate(logits) for cell in np.argsort(-row)[[0, 3]]]
    for index, cell in sorted(best, key=lambda place: -logits[place])[:FALSE_ALARMS]:
        x, y = centres[index, cell]
        matrix = _window(x, y, heights[index, cell])
        yield warp(pictures[index], matrix, WINDOW), np.zeros(VALUES)
