"""Reading and writing whole files safely."""

import hashlib
import os
import tempfile
from pathlib import Path

from biover.errors import InputError


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            # A pipe reports no size, so the read is bounded too.
            data = b"" if size > limit else file.read(size or limit + 1)
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {(error.strerror or str(error)).lower()}; check the path"
        ) from None
    if max(size, len(data)) > limit:
        raise InputError(f"{path} is larger than the limit of {limit >> 20} MB")
    return data


def write_atomically(path: Path, data: bytes, mode: int = 0o644) -> None:
    """Replace the file whole or not at all."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".biover-") as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.chmod(mode)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {(error.strerror or str(error)).lower()}") from None


def sha256(path: Path) -> str:
    """The hash of a file, or of the files directly in a folder."""
    if path.is_dir():
        files = sorted(file for file in path.iterdir() if file.is_file() and not file.name.startswith("."))
        return hashlib.sha256("".join(map(sha256, files)).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
