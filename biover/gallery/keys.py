"""Encryption keys, and where a gallery's key is kept."""

import hmac
import logging
import os
import secrets
from pathlib import Path
from typing import Self

import platformdirs
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from biover.gallery.errors import GalleryError, GalleryKeyError
from biover.storage.files import cause, sync_folder, write_atomically

KEY_BYTES = 32
_NONCE_BYTES = 12
CURRENT, NEXT = "BIOVER_KEY", "BIOVER_NEW_KEY"

log = logging.getLogger(__name__)


class Key:
    """An AES-256-GCM key. What it seals opens only under the label that it was sealed with."""

    def __init__(self, secret: bytes) -> None:
        self.secret = secret
        self._cipher = AESGCM(self._derive(b"cipher"))

    @classmethod
    def random(cls) -> Self:
        return cls(secrets.token_bytes(KEY_BYTES))

    @property
    def name(self) -> str:
        """Tells keys apart, and tells nothing of them."""
        return self._derive(b"name")[:8].hex()

    def tag(self, id: str) -> bytes:
        """What stands for an id in the database."""
        return self._derive(b"id " + id.encode())[:16]

    def seal(self, data: bytes, label: str) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, data, label.encode())

    def open(self, sealed: bytes, label: str) -> bytes:
        try:
            return self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], label.encode())
        except (InvalidTag, ValueError, TypeError):
            raise GalleryError(
                f"the gallery's {label} is damaged or was tampered with; restore a backup"
            ) from None

    def _derive(self, purpose: bytes) -> bytes:
        return hmac.digest(self.secret, purpose, "sha256")


def key_path(name: str) -> Path:
    """Files are named after their key, so a moved gallery or an old backup finds its own."""
    if chosen := os.environ.get("BIOVER_KEY_DIR"):
        return Path(chosen, f"{name}.key").expanduser()
    config = platformdirs.user_config_path("biover")
    usual = config / "keys" / f"{name}.key"
    # On macOS and Windows that is the gallery's own folder, and a copy of it must not take the key along.
    if usual.exists() or not config.is_relative_to(platformdirs.user_data_path("biover")):
        return usual
    return platformdirs.user_config_path("biover-keys") / usual.name


def key_location(name: str) -> str:
    """The variable or file in which the key of that name is looked for."""
    if not os.environ.get(CURRENT):
        return str(key_path(name))
    return NEXT if os.environ.get(NEXT) and _parse(os.environ[NEXT], NEXT).name == name else CURRENT


def find_key(name: str, gallery: str) -> Key:
    where = key_location(name)
    key = _parse(os.environ[where] if where in (CURRENT, NEXT) else _read(Path(where), gallery), where)
    if key.name != name:
        raise GalleryKeyError(
            f"{where} holds the wrong key for {gallery}; it needs the key named {name}, not {key.name}"
        )
    return key


def make_key(variable: str) -> Key:
    """A key for a gallery to use from now on: that in the variable if keys are kept there, or a new file."""
    if os.environ.get(CURRENT):
        return _parse(os.environ.get(variable, ""), variable)
    key = Key.random()
    path = key_path(key.name)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise GalleryKeyError(
            f"cannot make the key folder {path.parent}: {cause(error)}; set BIOVER_KEY_DIR or {CURRENT}"
        ) from None
    write_atomically(path, f"{key.secret.hex()}\n".encode(), mode=0o600)
    sync_folder(path.parent)
    return key


def discard_key(key: Key) -> None:
    """Delete the file that `make_key` wrote, once it is certain that no gallery uses it."""
    if not os.environ.get(CURRENT):
        key_path(key.name).unlink(missing_ok=True)


def _read(path: Path, gallery: str) -> str:
    try:
        if os.name == "posix" and path.stat().st_mode & 0o077:
            log.warning("other users can read the key %s; run chmod 600 on it", path)
        return path.read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise GalleryKeyError(
            f"cannot read the key of {gallery} from {path}: {cause(error)}; "
            f"put the file back, or set {CURRENT} to what it held"
        ) from None


def _parse(text: str, where: str) -> Key:
    try:
        secret = bytes.fromhex(text)
    except ValueError:
        secret = b""
    if len(secret) != KEY_BYTES:
        raise GalleryKeyError(
            f"{where} must hold a key of {2 * KEY_BYTES} hexadecimal digits, as `openssl rand -hex 32` makes"
        )
    return Key(secret)
