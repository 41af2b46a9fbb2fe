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
        raise InputError(unreadable(path, error)) from None
    if max(size, len(data)) > limit:
        raise InputError(f"{path} is larger than the limit of {limit >> 20} MB")
    return data


def unreadable(path: Path, error: OSError) -> str:
    """Why a file can't be read, and what to do about it."""
    if isinstance(error, IsADirectoryError):
        return f"{path} is a folder; give a file"
    advice = "give this user the right to read it" if isinstance(error, PermissionError) else "check the path"
    return f"cannot read {path}: {cause(error)}; {advice}"


def write_atomically(path: Path, data: bytes, mode: int = 0o644) -> None:
    """Replace the file, or the one that it links to, whole or not at all. The umask narrows `mode`."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"cannot write {path}: it is a folder or a device; name a file")
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".biover-") as folder:
            draft = Path(folder, "draft")
            draft.touch(mode)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {cause(error)}; choose another place") from None


def sync_folder(folder: Path) -> None:
    """Make a new file's name outlive a power cut."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def cause(error: OSError) -> str:
    """The system's words for an error, to go inside a sentence."""
    return (error.strerror or str(error)).lower()


def sha256(path: Path) -> str:
    """The hash of a file, or of the files directly in a folder."""
    if path.is_dir():
        files = sorted(file for file in path.iterdir() if file.is_file() and not file.name.startswith("."))
        return hashlib.sha256("".join(map(sha256, files)).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
