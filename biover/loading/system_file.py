"""A trained system's file: opening it again, here or elsewhere, now or in a later release."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import resources
from pathlib import Path, PureWindowsPath
from typing import Any, Self

from biover.components.hooks import Stage
from biover.components.models import models_folder
from biover.components.stages import PIPELINE
from biover.errors import ConfigError
from biover.loading.config import assemble_pipeline
from biover.storage import archive
from biover.storage.archive import State
from biover.storage.files import sha256
from biover.toolkit.state import unnest
from biover.verification.provenance import Provenance
from biover.verification.system import System

SHIPPED = Path(str(resources.files("biover.configs")))


@dataclass(frozen=True)
class SystemFile:
    """A trained system, read and not yet built."""

    header: dict[str, Any]
    arrays: State
    path: Path | None

    @classmethod
    def read(cls, data: bytes, path: Path | None = None) -> Self:
        return cls(*archive.unpack("trained system", data, str(path or "the trained system")), path)

    @property
    def identities(self) -> list[tuple[Stage, dict[str, Any]]]:
        """The stage and identity of each saved component."""
        return self.header["identities"]

    def state(self, index: int) -> State:
        return unnest(index, self.arrays)

    def state_of(self, stage: Stage) -> State:
        """That of the stage's one component; empty if there is none."""
        stages = [name for name, _ in self.identities]
        return self.state(stages.index(stage)) if stage in stages else {}

    def config(self, *, strict: bool = False) -> dict[str, Any]:
        """The config, with files that have moved found again. If `strict`, a lost one is an error."""
        config = copy.deepcopy(self.header["config"])
        folders = [*([self.path.absolute().parent] if self.path else []), models_folder().absolute()]
        for spec, (_, identity) in zip(_specs(config), self.identities, strict=True):
            for owner, key, digest in _files(spec, identity):
                found = _found_again(owner[key], digest, folders)
                if strict and not found:
                    raise ConfigError(
                        f"the system's {owner[key]} is missing; put it back, or in {folders[-1]}"
                    )
                owner[key] = found or owner[key]
        return config

    def system(self) -> System:
        where = str(self.path or self.header["name"])
        pipeline, target, claimant = assemble_pipeline(self.config(strict=True), where)
        for index, (component, (_, identity)) in enumerate(zip(pipeline.saved, self.identities, strict=True)):
            if not component.adopt(identity):
                raise ConfigError(
                    f"{where}: {component.registration}, or a file that it reads, has changed since the "
                    "system was trained; put the old one back, or train the system again"
                )
            component.reopen(self.state(index))
        system = System(self.header["name"], pipeline, target, Provenance.from_arrays(self.arrays), claimant)
        if system.fingerprint != self.header["fingerprint"]:
            raise ConfigError(
                f"{where}: a plugin no longer gives back the state that it saved; "
                "install the version that trained the system, or train it again"
            )
        return system


def _specs(config: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for info in PIPELINE.values():
        *parents, key = info.place
        section = config[parents[0]] if parents else config
        if key in section:
            yield from section[key] if info.many else [section[key]]


def _files(spec: Any, identity: Any) -> Iterator[tuple[Any, Any, str]]:
    """Each place where a spec holds a path, which is where its identity holds other text."""
    for key in identity if isinstance(identity, dict) else range(len(identity)):
        if isinstance(identity[key], dict | list):
            yield from _files(spec[key], identity[key])
        elif isinstance(identity[key], str) and spec[key] != identity[key]:
            yield spec, key, identity[key]


def _found_again(path: str, digest: str, folders: list[Path]) -> str | None:
    if Path(path).exists():
        return path
    name = PureWindowsPath(path).name  # which reads either kind of slash
    places = (folder / name for folder in folders)
    return next((str(place) for place in places if place.exists() and sha256(place) == digest), None)
