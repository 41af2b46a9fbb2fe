"""Faces, edits and morphs as files: what `biover generate` does."""

import mimetypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image

from biover.errors import InputError
from biover.generation.generator import FaceGenerator, Photo, Property
from biover.rendering.encoding import ANIMATED, FORMATS, encode
from biover.rendering.tiles import sheet
from biover.storage.files import write_atomically
from biover.toolkit.progress_bars import progress
from biover.toolkit.threads import map_threads
from biover.types.faces import Image

MAX_MORPH_WIDTH = 50_000


def seeds(seed: int, count: int) -> list[int]:
    """The seed, then others drawn from it, so that neighbouring seeds share no faces."""
    others = np.random.default_rng(seed).choice(10**9, count - 1, replace=False)
    return [seed, *(seed + 1 + int(other) for other in others)]


def destinations(out: Path, names: Sequence[str]) -> list[Path]:
    """`out` itself if it names a file, and else each name in that folder."""
    # A format that can't be written, such as morph.mp4, must be refused and not become a folder.
    kind = mimetypes.guess_type(f"a{out.suffix}")[0] or ""
    is_file = out.suffix.lower() in FORMATS or kind.startswith(("image", "video", "application/pdf"))
    if out.is_dir() or not is_file:
        return [out / name for name in names]
    if len(names) > 1:
        raise InputError(f"{len(names)} faces need a folder, and {out} names a picture; change --out")
    return [out]


@dataclass(frozen=True)
class Drawing:
    """What to draw. With more than one frame, it is a morph that ends in what is described."""

    generator: FaceGenerator[Any]
    levels: Mapping[str, str | float] = field(default_factory=dict)
    example: tuple[Photo, Photo] | None = None
    frames: int = 1
    width: int = 420
    grey: bool = False
    controls: Mapping[str, str | float] = field(default_factory=dict)

    @property
    def shares(self) -> list[float]:
        return np.linspace(1, 0, self.frames)[::-1].tolist()

    def sketch(self, seed: int | None) -> Any:
        """The seed's face as described. With no seed, the description's prototype."""
        generator = self.generator
        start = generator.prototype(self.levels) if seed is None else generator.face(seed, self.levels)
        return generator.adjust(start, self.controls)

    def faces(self, seed: int | None, to: int | None = None) -> list[Image]:
        self._check_size(self.width)
        generator, end = self.generator, self.sketch(seed if to is None else to)
        if self.example:
            return generator.transfer(generator.render(end, self.width), *self.example, self.shares)
        if self.frames == 1:
            return [generator.render(end, self.width).image]
        if to is not None:
            start = self.sketch(seed)
        elif self.levels or self.controls:
            start = generator.prototype({}) if seed is None else generator.face(seed)
        else:
            raise InputError("a morph needs somewhere to go; add --set, --adjust, --to or --like")
        return [
            generator.render(generator.blend(start, end, share), self.width).image for share in self.shares
        ]

    def edits(self, photo: Photo) -> list[Image]:
        self._check_size(photo.image.shape[1])
        if bool(self.example) == bool(self.levels):
            raise InputError("say how to change the photo, with either --set or --like")
        if self.example:
            return self.generator.transfer(photo, *self.example, self.shares)
        amounts = Property.amounts(self.generator.properties, self.levels)
        edits = [{name: share * amount for name, amount in amounts.items()} for share in self.shares]
        return self.generator.edit(photo, edits)

    def write(self, path: Path, frames: Sequence[Image], *, edited: bool = False) -> None:
        """Frames become an animation where the format has them, and else a strip."""
        if self.grey:
            frames = [np.asarray(PIL.Image.fromarray(frame).convert("L")) for frame in frames]
        pictures = frames if path.suffix.lower() in ANIMATED else [sheet(frames)]
        write_atomically(path, encode(*pictures, suffix=path.suffix, edited=edited))

    def write_faces(self, seeds: Mapping[Path, int | None], to: int | None = None) -> None:
        """Each file with the face of its seed, on every core."""

        def draw(path: Path) -> None:
            self.write(path, self.faces(seeds[path], to))

        # The first alone meets any mistake and loads the model, and one face needs no threads.
        first, *rest = seeds
        draw(first)
        if rest:
            for _ in progress(map_threads(draw, rest), "Drawing faces", len(rest)):
                pass

    def _check_size(self, width: int) -> None:
        if self.frames * width > MAX_MORPH_WIDTH:
            raise InputError(
                f"a morph {width} px wide has at most {MAX_MORPH_WIDTH // width} frames; ask for fewer"
            )
