"""A whole verification on generated people, which needs no download and no data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont

from biover.evaluation.cctv import MARGIN, simulate_probe
from biover.evaluation.folders import staged
from biover.faces import Face, Image
from biover.generation import encode, load_generator
from biover.media import read_image
from biover.system import System
from biover.verdict import Outcome, Verdict

NOTICE = "These faces are synthetic, and prove nothing about accuracy."

_HOLDER = 434
_VISITORS = {"holder": (_HOLDER, 0.6), "stranger": (214, -0.6)}  # each one's seed and pose
_FACE_HEIGHT, _CCTV_HEIGHT = 300, 56  # forehead to chin, in the passport photo and in a probe

_COLOURS = {Outcome.MATCH: "#1a7f37", Outcome.NO_MATCH: "#cf222e", Outcome.INCONCLUSIVE: "#9a6700"}
_SIDE, _GAP, _TOP = 216, 24, 48  # a panel's height, the space around it, and where it starts


@dataclass(frozen=True, eq=False)
class Demo:
    passport: Image
    views: Sequence[Face]
    probes: dict[str, Image]
    verdicts: dict[str, Verdict]

    def save(self, folder: Path) -> dict[str, Path]:
        """Write the passport photo, each probe and the summary, under names that no one's own photos have."""
        images = {"passport": self.passport, **self.probes, "summary": self.picture()}
        paths = {name: folder / f"demo-{name}.png" for name in images}
        with staged(folder) as draft:
            for name, image in images.items():
                (draft / paths[name].name).write_bytes(encode(image))
        return paths

    def picture(self) -> Image:
        panels = [
            ("Passport photo", _fitted(self.passport, _SIDE), None),
            ("Views made at enrolment", _mosaic(self.views), None),
            *(
                (f"CCTV: the {name}", _fitted(probe, _SIDE), self.verdicts[name])
                for name, probe in self.probes.items()
            ),
        ]
        width = sum(panel.width + _GAP for _, panel, _ in panels) + _GAP
        page = PIL.Image.new("RGB", (width, _TOP + _SIDE + 72), "white")
        draw, left, below = PIL.ImageDraw.Draw(page), _GAP, _TOP + _SIDE
        font = PIL.ImageFont.load_default
        for title, panel, verdict in panels:
            page.paste(panel, (left, _TOP))
            draw.text((left, _TOP - 26), title, "black", font(16))
            if verdict is not None:
                draw.rectangle((left, below, left + panel.width - 1, below + 34), _COLOURS[verdict.outcome])
                words = verdict.outcome.replace("_", " ").upper()
                draw.text((left + panel.width / 2, below + 17), words, "white", font(18), "mm")
            left += panel.width + _GAP
        draw.text((_GAP, below + 42), NOTICE, "#57606a", font(14))
        return np.asarray(page)


def run_demo(system: System) -> Demo:
    """Enrol one person, and verify a turned, CCTV-quality picture of them and of someone else."""
    generator, rng = load_generator(), np.random.default_rng(0)
    passport = generator.render(generator.face(_HOLDER)).image
    portrait = system.portrait(passport)
    template = system.enrol(portrait)
    probes = {}
    for name, (seed, pose) in _VISITORS.items():
        turned = generator.render(generator.face(seed, {"pose": pose})).image
        probes[name] = _cctv(turned, rng)
    verdicts = {name: system.verify(template, probe) for name, probe in probes.items()}
    return Demo(passport, system.views(portrait), probes, verdicts)


def _cctv(portrait: Image, rng: np.random.Generator) -> Image:
    """The person against a wall. The simulation's own margin would make them look like a photo on it."""
    scene = np.pad(portrait, ((20, 0), (20, 20), (0, 0)), "edge")
    margin = round(MARGIN * _CCTV_HEIGHT) + 1
    probe = read_image(simulate_probe(scene, _FACE_HEIGHT, _CCTV_HEIGHT, rng))
    return probe[margin:-margin, margin:-margin].copy()


def _fitted(image: Image, height: int) -> PIL.Image.Image:
    return PIL.Image.fromarray(image).resize((round(height * image.shape[1] / image.shape[0]), height))


def _mosaic(views: Sequence[Face]) -> PIL.Image.Image:
    """Up to six views, from left to right by yaw, in two rows."""
    ordered = sorted(views[1:] or views, key=lambda view: view.condition.yaw)
    chosen = np.linspace(0, len(ordered) - 1, min(len(ordered), 6)).round().astype(int)
    side, columns = _SIDE // 2, max((len(chosen) + 1) // 2, 2)
    mosaic = PIL.Image.new("RGB", (side * columns, _SIDE), "white")
    for place, index in enumerate(chosen):
        row, column = divmod(place, columns)
        mosaic.paste(_fitted(ordered[index].image, side - 2), (column * side, row * (side + 2)))
    return mosaic
