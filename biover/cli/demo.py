"""A whole verification on generated people, which needs no download and no data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from biover.generation import load_generator
from biover.media import read_image
from biover.rendering.encoding import encode
from biover.rendering.tiles import COLOURS, FAINT_INK, sheet, text, tile
from biover.simulation.cctv import MARGIN, simulate_probe
from biover.storage.folders import staged
from biover.types.faces import Face, Image
from biover.types.verdict import Verdict
from biover.verification.system import System

NOTICE = "These faces are synthetic, and prove nothing about accuracy."

_FACE_HEIGHT, _CCTV_HEIGHT = 300, 56  # forehead to chin, in the passport photo and in a probe

_SIDE = 216  # px, of a panel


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
            tile(self.passport, "Passport photo", _SIDE, 16),
            tile(_mosaic(self.views), "Views made at enrolment", _SIDE, 16),
        ]
        for name, probe in self.probes.items():
            outcome = self.verdicts[name].outcome
            caption = f"CCTV: the {name}\n{outcome.replace('_', ' ').upper()}"
            panels.append(tile(probe, caption, _SIDE, 16, COLOURS[outcome]))
        row = sheet(panels)
        return np.vstack([row, text(NOTICE, row.shape[1], 14, FAINT_INK)])


def run_demo(system: System, seed: int = 2) -> Demo:
    """Enrol one person, and verify a turned, CCTV-quality picture of them and of someone else."""
    generator, rng = load_generator(), np.random.default_rng(0)
    passport = generator.render(generator.face(seed)).image
    portrait = system.portrait(passport)
    template = system.enrol(portrait)
    probes = {}
    for name, person, pose in ("holder", seed, 0.6), ("stranger", seed + 1, -0.6):
        turned = generator.render(generator.face(person, {"pose": pose})).image
        probes[name] = _cctv(turned, rng)
    verdicts = {name: system.verify(template, probe) for name, probe in probes.items()}
    return Demo(passport, system.views(portrait), probes, verdicts)


def _cctv(portrait: Image, rng: np.random.Generator) -> Image:
    """The person against a wall. The simulation's own margin would make them look like a photo on it."""
    scene = np.pad(portrait, ((20, 0), (20, 20), (0, 0)), "edge")
    margin = round(MARGIN * _CCTV_HEIGHT) + 1
    probe = read_image(simulate_probe(scene, _FACE_HEIGHT, _CCTV_HEIGHT, rng))
    return probe[margin:-margin, margin:-margin].copy()


def _mosaic(views: Sequence[Face]) -> Image:
    """Up to four views, from left to right by yaw, in two rows."""
    ordered = sorted(views, key=lambda view: view.condition.yaw)
    chosen = np.linspace(0, len(ordered) - 1, min(len(ordered), 4)).round().astype(int)
    return sheet([ordered[index].image for index in chosen], 2)
