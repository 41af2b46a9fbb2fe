"""Finding a system by its name or its file, and building it."""

import contextlib
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from biover.components.stages import PIPELINE
from biover.errors import ConfigError, closest
from biover.loading.config import assemble_pipeline
from biover.loading.inheritance import inherit
from biover.loading.system_file import SHIPPED, SystemFile
from biover.loading.upgrades import upgraded
from biover.storage import archive
from biover.storage.files import read_bytes
from biover.verification.system import System

MAX_EXTENDS = 10
_CUMULATIVE = {info.place[-1] for info in PIPELINE.values() if info.cumulative}


def load(config: str | PathLike[str] | bytes = "default") -> System:
    """Open a shipped system by name, a YAML file, or a trained system's file or bytes."""
    if isinstance(config, bytes):
        system = upgraded(SystemFile.read(config)).system()
    else:
        path = locate(config)
        system = assemble(read_config(path), path)
    for component in system.pipeline.components:
        if component.untrained and not component.is_calibration:
            raise ConfigError(
                f"{system.name}: {component.registration} has no trained state for these settings; "
                "run `biover train CONFIG DATA.csv --out SYSTEM`, and use SYSTEM"
            )
    return system


def assemble(content: SystemFile | dict[str, Any], path: Path) -> System:
    """The system in what was read from `path`. Components may be left untrained."""
    if isinstance(content, SystemFile):
        return content.system()
    data, base = _extended(content, path)
    pipeline, target, claimant = assemble_pipeline(data, str(path))
    donors = (
        [base]
        if base
        else [upgraded(SystemFile.read(_read(file), file)) for file in sorted(SHIPPED.glob("*.biover"))]
    )
    return System(path.stem, pipeline, target, inherit(pipeline, donors), claimant)


def read_config(path: Path) -> SystemFile | dict[str, Any]:
    """A trained system, or the content of a YAML file."""
    data = _read(path)
    if archive.is_archive(data) or path.suffix == ".biover":
        return upgraded(SystemFile.read(data, path))
    from biover.loading.config_files import parse_yaml  # a cold start seldom needs PyYAML

    return parse_yaml(data, path)


def shipped() -> list[str]:
    """The names of the shipped systems."""
    return sorted(path.stem for path in SHIPPED.glob("*.yaml"))


def locate(config: str | PathLike[str], folder: Path = Path()) -> Path:
    """The file behind a shipped name or a path."""
    if config in shipped():
        trained = SHIPPED / f"{config}.biover"
        return trained if trained.exists() else trained.with_suffix(".yaml")
    path = folder / Path(config).expanduser()
    with contextlib.suppress(OSError):  # reading the file will say what is wrong
        if not fspath(config) or not path.exists():
            raise ConfigError(_not_found(fspath(config), path))
    return path


def _not_found(config: str, path: Path) -> str:
    nearby = [file.name for suffix in ("yaml", "yml", "biover") for file in path.parent.glob(f"*.{suffix}")]
    if guess := closest(path.name, nearby, cutoff=0.7):
        advice = f"did you mean {str(Path(config).with_name(guess))!r}?"
    elif guess := closest(config, shipped()):
        advice = f"did you mean {guess!r}?"
    else:
        advice = f"check the path, or choose from: {', '.join(shipped())}"
    return f"{config!r} is neither a file nor a shipped system; {advice}"


def _read(path: Path) -> bytes:
    return read_bytes(path, archive.MAX_ARCHIVE_BYTES)


def _extended(
    content: SystemFile | dict[str, Any], path: Path, depth: int = 0
) -> tuple[dict[str, Any], SystemFile | None]:
    """A config with what it `extends` filled in, and the trained system at the root of that chain."""
    if isinstance(content, SystemFile):
        return content.config(), content
    if (name := content.pop("extends", None)) is None:
        return _overlay({"check": [{"use": PIPELINE["check"].default}]}, content), None
    if depth == MAX_EXTENDS:
        raise ConfigError(f"{path}: `extends` goes round in a circle, or deeper than {MAX_EXTENDS} files")
    if not isinstance(name, str):
        raise ConfigError(f"{path}: extends: give one shipped system's name, or one file")
    try:
        parent = locate(name, path.parent)
    except ConfigError as error:
        raise ConfigError(f"{path}: extends: {error}") from None
    inherited, base = _extended(read_config(parent), parent, depth + 1)
    return _overlay(inherited, content), base


def _overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Lay `changes` over `base`. A section that names a component with `use` starts afresh."""
    merged = dict(base)
    for key, value in changes.items():
        old = base.get(key)
        if key in _CUMULATIVE:
            merged[key] = _accumulated(old, value)
        elif not isinstance(value, dict) or not isinstance(old, dict):
            merged[key] = value
        elif "use" not in value:
            merged[key] = _overlay(old, value)
        else:
            # The target belongs to the system, so naming a decider must not loosen it.
            merged[key] = ({"fmr": old["fmr"]} if key == "decide" and "fmr" in old else {}) | value
    return merged


def _accumulated(old: Any, new: Any) -> Any:
    """Adding a check must not drop another. One that is named again is replaced, and `[]` drops them all."""
    if not (new and isinstance(new, list) and isinstance(old, list)):
        return new
    named = [spec.get("use") for spec in new if isinstance(spec, dict)]
    return [spec for spec in old if not (isinstance(spec, dict) and spec.get("use") in named)] + new
