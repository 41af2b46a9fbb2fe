"""A network compiled for this machine, once. That takes a second or two, so the user's cache keeps it."""

import contextlib
import hashlib
import inspect
import io
import time
import zlib
from pathlib import Path
from typing import Any

import platformdirs

from biover.errors import InputError
from biover.inference import runtime
from biover.inference.recipe import Recipe
from biover.storage.files import write_atomically

KEPT_DAYS = 30  # since a blob was last read

_CHECKSUM = 4  # bytes


def compiled(source: Path | bytes, recipe: Recipe, settings: dict[str, Any]) -> Any:
    cached = platformdirs.user_cache_path("biover") / f"{_key(source, recipe)}.blob"
    with contextlib.suppress(OSError, RuntimeError):
        if (blob := _read(cached)) is not None:
            return runtime.core().import_model(blob, "CPU", settings)
    from biover.inference.graphs import prepare

    network = runtime.core().compile_model(prepare(source, recipe), "CPU", settings)
    file = io.BytesIO()
    network.export_model(file)
    with contextlib.suppress(InputError):  # a read-only home only makes each start slower
        write_atomically(cached, _checksum(file.getvalue()) + file.getvalue())
    _prune(cached.parent)
    return network


def _prune(folder: Path) -> None:
    """Each upgrade leaves blobs that nothing will read again. One that is still wanted is compiled anew."""
    with contextlib.suppress(OSError):
        for blob in folder.glob("*.blob"):
            if time.time() - blob.stat().st_atime > KEPT_DAYS * 24 * 3600:
                blob.unlink()


def _read(cached: Path) -> Any:
    """The blob, or None if it is damaged. OpenVINO would copy bytes twice, but not a tensor."""
    ov = runtime.openvino()
    with cached.open("rb") as file:
        checksum = file.read(_CHECKSUM)
        blob = ov.Tensor(ov.Type.u8, [max(cached.stat().st_size - _CHECKSUM, 1)])
        file.readinto(blob.data)
    return blob if checksum == _checksum(blob.data) else None


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM)


def _key(source: Path | bytes, recipe: Recipe) -> str:
    device = [
        runtime.core().get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
    ]
    key = hashlib.sha256(repr((recipe, runtime.precision(), runtime.openvino().__version__, device)).encode())
    for code in Path(__file__).with_name("graphs.py"), Path(inspect.getfile(type(recipe))):
        key.update(code.read_bytes())
    with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        key.update(hashlib.file_digest(file, "sha256").digest())
    return key.hexdigest()[:32]
