"""The one format for saved state: a safetensors file of named arrays, with a versioned JSON header."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from biover.errors import InputError

VERSION = 1
MAX_ARCHIVE_BYTES = 1 << 30
_HEADER = "biover.json"

#: What a component has learnt, or any other named arrays.
State: TypeAlias = Mapping[str, NDArray[Any]]


def digest(header: object, arrays: State) -> str:
    """A hash of JSON and arrays that ignores the order of their keys."""
    hashed = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, array in sorted(arrays.items()):
        hashed.update(f"{name}{array.dtype.str}{array.shape}".encode())
        hashed.update(array.tobytes())
    return hashed.hexdigest()


def pack(kind: str, header: Mapping[str, Any], arrays: State) -> bytes:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    header = {**header, "kind": kind, "version": VERSION}
    text = json.dumps({**header, "checksum": digest(header, arrays)}).encode()
    return safetensors.numpy.save({**arrays, _HEADER: np.frombuffer(text, np.uint8)})


def unpack(kind: str, data: bytes, where: str) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    try:
        arrays = safetensors.numpy.load(data)
        header = json.loads(arrays.pop(_HEADER).tobytes())
        # The version comes first, since a later format may drop any other key.
        if header["version"] > VERSION:
            raise InputError(
                f"{where} was saved by a newer biover (format {header['version']}); upgrade biover"
            )
        checksum, found = header.pop("checksum"), header["kind"]
    except (safetensors.SafetensorError, KeyError, ValueError, TypeError, RecursionError):
        raise InputError(
            f"{where} is damaged or is not a biover {kind}; restore it or make it again"
        ) from None
    if checksum != digest(header, arrays):
        raise InputError(f"{where} is damaged: its checksum is wrong; restore it or make it again")
    if found != kind:
        raise InputError(f"{where} is a {found}, not a {kind}")
    return header, arrays


def is_archive(data: bytes) -> bool:
    """Whether the bytes start as safetensors does: a little-endian length, then JSON."""
    return data[4:9] == b"\0\0\0\0{"
