"""Pretrained model files: where they are kept, and the one download that biover makes."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from biover.components.hooks import ModelFile
from biover.components.registry import registry
from biover.errors import InputError, ModelError, PluginError, suggest
from biover.storage.files import read_bytes, sha256, unreadable, write_atomically


def models_folder() -> Path:
    return Path(
        os.environ.get("BIOVER_MODELS") or platformdirs.user_data_path("biover") / "models"
    ).expanduser()


def known_models() -> list[ModelFile]:
    return sorted(registry().models.values(), key=lambda model: model.name)


def model_path(name: str, *, download: bool = True) -> Path:
    """The checked file of a registered model, downloaded first if it is not there."""
    models = registry().models
    if name not in models:
        raise ModelError(f"no model is named {name!r}; {suggest(name, list(models))}")
    if len(owners := registry().publishers[name].values()) > 1:
        raise PluginError(f"{' and '.join(owners)} offer different models named {name!r}; uninstall one")
    model = models[name]
    path = models_folder() / model.filename
    if not path.exists():
        if not download:
            raise ModelError(f"model {name} is not in {path.parent}; run `biover models fetch`")
        _download(model, path)
    elif not is_intact(model, path):
        raise ModelError(
            f"{path} is damaged: its SHA-256 is wrong; delete it, then run `biover models fetch`"
        )
    return path


def is_intact(model: ModelFile, path: Path) -> bool:
    try:
        return path.is_file() and path.stat().st_size == model.size and sha256(path) == model.sha256
    except OSError as error:
        raise ModelError(unreadable(path, error)) from None


def import_models(*paths: Path) -> list[ModelFile]:
    """Copy in model files, or those in folders. They are known by their hashes, whatever their names."""
    found = {model: file for path in paths for model, file in _models_at(path).items()}
    for model, file in found.items():
        write_atomically(models_folder() / model.filename, read_bytes(file, model.size))
    return list(found)


def _models_at(path: Path) -> dict[ModelFile, Path]:
    try:
        files = sorted(path.iterdir()) if stat.S_ISDIR(path.stat().st_mode) else [path]
    except OSError as error:
        raise InputError(unreadable(path, error)) from None
    found = {model: file for file in files for model in known_models() if is_intact(model, file)}
    if not found:
        wanted = " or ".join(model.filename for model in known_models())
        raise ModelError(f"nothing at {path} has the SHA-256 of a known model; give it {wanted}")
    return found


@contextmanager
def _without_telemetry() -> Iterator[None]:
    """The hub reads its variable once, on import, which the host program may have done already."""
    from huggingface_hub import constants

    before, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
    try:
        yield
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = before


def _download(model: ModelFile, path: Path) -> None:
    from huggingface_hub import hf_hub_download

    try:
        with _without_telemetry(), tempfile.TemporaryDirectory(prefix="biover-") as folder:
            # The files are public, so the user's hub token stays at home.
            file = Path(hf_hub_download(model.repository, model.filename, local_dir=folder, token=False))
            if not is_intact(model, file):
                raise ValueError("the download has the wrong SHA-256")
            data = file.read_bytes()
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0].removesuffix(": None.").rstrip(".")
        raise ModelError(
            f"model {model.name} is not in {path.parent} and could not be downloaded ({cause}); "
            "`biover models list` shows where to get the files by hand, and `--config embedded` needs none"
        ) from error
    write_atomically(path, data)
