"""Finding a system by name or file, and giving a YAML config the trained state that fits it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import resources
from os import PathLike
from pathlib import Path
from typing import Any, Self

from biover import archive
from biover.config import Config, overlay, read_yaml, validate
from biover.errors import ConfigError, suggest
from biover.files import read_bytes
from biover.parts import Part
from biover.pipeline import Pipeline
from biover.provenance import Provenance
from biover.stages import State
from biover.system import System

SHIPPED = Path(str(resources.files("biover.configs")))
MAX_EXTENDS = 10

#: The stages whose output each stage learns from. Its state stays valid while those are unchanged.
_LEARNS_FROM = {
    "augment": ("align",),
    "extract": ("align",),
    "score": ("align", "extract"),
    "decide": ("detect", "align", "augment", "extract", "score"),
}


def load(config: str | PathLike[str] | bytes = "default") -> System:
    """Open a shipped system by name, a YAML file, or a trained system's file or bytes."""
    system = assemble(config)
    for part in system.pipeline.parts[:-1]:
        if part.untrained:
            raise ConfigError(
                f"{system.name}: {part.offer} has no trained state for these settings; "
                "run `biover train CONFIG DATA.csv --out SYSTEM`, and use SYSTEM"
            )
    return system


def assemble(config: str | PathLike[str] | bytes) -> System:
    """As `load`, but parts may be left untrained."""
    if isinstance(config, bytes):
        return _Saved.read(config, "the trained system").system()
    path = locate(config)
    if saved := _Saved.at(path):
        return saved.system()
    data, base = _read_extended(path)
    parsed = validate(Config, data, str(path))
    pipeline = Pipeline(parsed, path.parent)
    donors = [base] if base else [_Saved.at(file) for file in sorted(SHIPPED.glob("*.biover"))]
    provenance = _inherit(pipeline, [donor for donor in donors if donor])
    return System(path.stem, pipeline, parsed.decide.fmr, provenance)


def shipped() -> list[str]:
    """The names of the shipped systems."""
    return sorted(path.stem for path in SHIPPED.glob("*.yaml"))


def locate(config: str | PathLike[str], folder: Path = Path()) -> Path:
    """The file behind a shipped name or a path."""
    if config in shipped():
        return SHIPPED / f"{config}.biover"
    path = folder / Path(config).expanduser()
    if not path.is_file():
        raise ConfigError(f"{path} is neither a file nor a shipped system; {suggest(str(config), shipped())}")
    return path


@dataclass(frozen=True)
class _Saved:
    """A trained system, read and not yet built."""

    header: dict[str, Any]
    arrays: archive.Arrays
    where: str

    @classmethod
    def read(cls, data: bytes, where: str) -> Self:
        return cls(*archive.unpack("trained system", data, where), where)

    @classmethod
    def at(cls, path: Path) -> Self | None:
        data = read_bytes(path, archive.MAX_ARCHIVE_BYTES)
        return cls.read(data, str(path)) if archive.is_archive(data) else None

    @property
    def config(self) -> Config:
        return validate(Config, self.header["config"], self.where)

    def state(self, index: int) -> State:
        prefix = f"{index}/"
        return {
            name.removeprefix(prefix): array for name, array in self.arrays.items() if name.startswith(prefix)
        }

    def system(self) -> System:
        config = self.config
        pipeline = Pipeline(config)
        for index, part in enumerate(pipeline.parts):
            if state := self.state(index):
                part.call("restore", state)
        system = System(self.header["name"], pipeline, config.decide.fmr, Provenance.from_arrays(self.arrays))
        if system.fingerprint != self.header["fingerprint"]:
            raise ConfigError(
                f"{self.where}: a model file or plugin has changed since it was trained; "
                "put the old one back, or train the system again"
            )
        return system


def _read_extended(path: Path, depth: int = 0) -> tuple[dict[str, Any], _Saved | None]:
    """A config with what it `extends` filled in, and the trained system at the root of that chain."""
    if saved := _Saved.at(path):
        return saved.header["config"], saved
    data = read_yaml(path)
    if (parent := data.pop("extends", None)) is None:
        return data, None
    if depth == MAX_EXTENDS:
        raise ConfigError(f"{path}: `extends` goes round in a circle, or deeper than {MAX_EXTENDS} files")
    inherited, base = _read_extended(locate(str(parent), path.parent), depth + 1)
    return overlay(inherited, data), base


def _inherit(pipeline: Pipeline, donors: list[_Saved]) -> Provenance:
    """Restore what the closest trained system learnt under the same settings."""
    offers = [(list(_reusable(pipeline, donor)), donor) for donor in donors]
    reusable, donor = max(offers, key=lambda offer: len(offer[0]), default=([], None))
    if not reusable or not donor:
        return Provenance()
    for part, state in reusable:
        part.call("restore", state)
    return Provenance.from_arrays(donor.arrays)


def _reusable(pipeline: Pipeline, donor: _Saved) -> Iterator[tuple[Part, State]]:
    ours = _lineages([(part.stage, part.identity) for part in pipeline.parts])
    theirs = _lineages(donor.header["identities"])
    for part, lineage in zip(pipeline.parts, ours, strict=True):
        if lineage in theirs and (state := donor.state(theirs.index(lineage))):
            yield part, state


def _lineages(parts: list[tuple[str, dict[str, Any]]]) -> list[str]:
    """For each part, its own settings and those of the parts that it learns from."""
    return [
        json.dumps(
            [own, [other for name, other in parts if name in _LEARNS_FROM.get(stage, ())]], sort_keys=True
        )
        for stage, own in parts
    ]
