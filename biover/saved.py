"""A trained system's file: opening it again, here or elsewhere, now or in a later release."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, Self

from biover import archive
from biover.config import Config, validate
from biover.errors import ConfigError
from biover.files import sha256
from biover.models import models_folder
from biover.pipeline import Pipeline
from biover.provenance import Provenance
from biover.stages import State
from biover.system import System


@dataclass(frozen=True)
class Saved:
    """A trained system, read and not yet built."""

    header: dict[str, Any]
    arrays: archive.Arrays
    path: Path | None

    @classmethod
    def read(cls, data: bytes, path: Path | None = None) -> Self:
        return cls(*archive.unpack("trained system", data, str(path or "the trained system")), path)

    @property
    def identities(self) -> list[tuple[str, dict[str, Any]]]:
        """The stage and identity of each part."""
        return self.header["identities"]

    def state(self, index: int) -> State:
        prefix = f"{index}/"
        return {
            name.removeprefix(prefix): array for name, array in self.arrays.items() if name.startswith(prefix)
        }

    def config(self, *, strict: bool = False) -> dict[str, Any]:
        """The config, with files that have moved found again. If `strict`, a lost one is an error."""
        config = copy.deepcopy(self.header["config"])
        folders = [*([self.path.absolute().parent] if self.path else []), models_folder().absolute()]
        specs = [config["preprocess"]["detect"], config["preprocess"]["align"], *config["augment"]]
        specs += [config["extract"], config["score"], config["decide"]]
        for spec, (_, identity) in zip(specs, self.identities, strict=True):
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
        config = validate(Config, self.config(strict=True), where)
        pipeline = assembled(config, where)
        for index, (part, (_, identity)) in enumerate(zip(pipeline.parts, self.identities, strict=True)):
            if not part.adopt(identity):
                raise ConfigError(
                    f"{where}: {part.offer}, or a file that it reads, has changed since the system was "
                    "trained; put the old one back, or train the system again"
                )
            if state := self.state(index):
                part.call("restore", state)
        system = System(self.header["name"], pipeline, config.decide.fmr, Provenance.from_arrays(self.arrays))
        if system.fingerprint != self.header["fingerprint"]:
            raise ConfigError(
                f"{where}: a plugin no longer gives back the state that it saved; "
                "install the version that trained the system, or train it again"
            )
        return system


def assembled(config: Config, where: str) -> Pipeline:
    """The pipeline, with the config named in whatever is wrong with it."""
    try:
        return Pipeline(config)
    except ConfigError as error:
        raise ConfigError(f"{where}: {error}") from error.__cause__


def _files(spec: Any, identity: Any) -> Iterator[tuple[Any, Any, str]]:
    """Each place where a spec holds a path. An identity differs from its spec in those alone."""
    for key in identity if isinstance(identity, dict) else range(len(identity)):
        if isinstance(identity[key], dict | list):
            yield from _files(spec[key], identity[key])
        elif spec[key] != identity[key]:
            yield spec, key, identity[key]


def _found_again(path: str, digest: str, folders: list[Path]) -> str | None:
    if Path(path).exists():
        return path
    name = PureWindowsPath(path).name  # which reads either kind of slash
    places = (folder / name for folder in folders)
    return next((str(place) for place in places if place.exists() and sha256(place) == digest), None)
