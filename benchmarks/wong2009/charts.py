"""The paper's figures as pictures. The faces in them are generated."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL.Image
from matplotlib.figure import Figure

import biover
from benchmarks.wong2009.synthesis import Views, plane
from biover.evaluation.plots import COLOURS
from biover.rendering.tiles import sheet, tile
from biover_plugins.wong.regression import Settings

Columns = Mapping[str, Sequence[Any]]


def draw_charts(path: Path, panels: Mapping[str, tuple[str, Columns]]) -> None:
    """A panel for each table: its first column across, and a line for each other."""
    figure = Figure((10, 6.4), dpi=80, layout="constrained")
    for axes, (title, (unit, columns)) in zip(figure.subplots(2, 2).flat, panels.items(), strict=True):
        (across, places), *lines = columns.items()
        numbers = [place for place in places if not isinstance(place, str)]
        for (name, values), colour in zip(lines, COLOURS, strict=False):
            axes.plot(numbers, values[: len(numbers)], "o-", color=colour, markersize=4, label=name)
        axes.set(title=title, xlabel=across, ylabel=unit, ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, fontsize=9, ncols=2)
    figure.savefig(path)


def draw_faces(path: Path, turning: Views, returning: Views) -> None:
    """Figures 2, 3 and 5, a row each."""
    generator, pipeline = biover.load_generator(), biover.load("wong2009").pipeline
    sketches = generator.face(3), generator.evolve(generator.face(3), {"pose": "right"})
    images = [generator.render(sketch).image for sketch in sketches]
    front, side = (pipeline.align(image, pipeline.detect(image))[0].image for image in images)

    def made(views: Views, face: biover.Image, caption: str, **settings: Any) -> biover.Image:
        return tile(
            views.regression(Settings(**settings))(plane(face))[0].clip(0, 255).astype(np.uint8), caption
        )

    tiles = [
        tile(front, "frontal input"),
        *(made(turning, front, f"overlap {one:.1%}", overlap=one) for one in (0, 0.5, 0.75, 0.875)),
        tile(front, "frontal input"),
        *(made(turning, front, f"{one} of 64 coefficients", coefficients=one) for one in (4, 16, 36, 64)),
        tile(side, "side input"),
        made(returning, side, "synthesised frontal"),
        tile(front, "true frontal"),
    ]
    PIL.Image.fromarray(cv2.cvtColor(sheet(tiles, 5), cv2.COLOR_RGB2GRAY)).save(path, quality=85)
