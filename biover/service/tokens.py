"""Bearer tokens, each recorded in a small file named by its SHA-256.

So the records give no token away, processes can share them, and a change counts from the next request.
"""

import hashlib
import json
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import platformdirs

from biover.errors import InputError, suggest
from biover.storage.files import cause, write_atomically

FIRST = "admin"
NAME = re.compile(r"[\w.-]{1,64}")  # of a token or a camera


@dataclass(frozen=True)
class Grant:
    """What a token allows. Its name is no secret, and stands for it in the log."""

    name: str
    verify_only: bool
    camera: str | None = None  # if so, it may verify by this camera alone, and send no picture

    @property
    def rights(self) -> str:
        if self.camera:
            return f"verify only, by the camera {self.camera}"
        return "verify only" if self.verify_only else "everything"


class Tokens:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder.expanduser() if folder else platformdirs.user_config_path("biover") / "tokens"
        self._first_file = self.folder / f"{FIRST}.token"

    def create(self, name: str, verify_only: bool = False, camera: str | None = None) -> str:
        """Make a token. It can't be read back."""
        for given in [name] if camera is None else [name, camera]:
            if not NAME.fullmatch(given):
                raise InputError(f"a name is 1 to 64 letters, digits, dots and dashes, not {given!r}")
        if name in [grant.name for grant in self.grants()]:
            raise InputError(f"a token is already named {name!r}; revoke it, or choose another name")
        token = f"biover_{secrets.token_urlsafe(32)}"
        with self._accessing():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(
            self._file(token),
            json.dumps(asdict(Grant(name, verify_only or bool(camera), camera))).encode(),
            0o600,
        )
        return token

    def create_first(self) -> None:
        """If there is no token, make one. It goes in a file, since what a server prints ends up in logs."""
        if not self.grants():
            write_atomically(self._first_file, f"{self.create(FIRST)}\n".encode(), 0o600)

    @property
    def first_file(self) -> Path | None:
        """The file that holds the first token, until its owner deletes it."""
        return self._first_file if self._first_file.exists() else None

    def check(self, token: str) -> Grant | None:
        return _read(self._file(token))

    def grants(self) -> list[Grant]:
        return sorted(self._stored().values(), key=lambda grant: grant.name)

    def revoke(self, name: str) -> None:
        files = [file for file, grant in self._stored().items() if grant.name == name]
        if not files:
            names = [grant.name for grant in self.grants()]
            raise InputError(f"no token is named {name!r}; {suggest(name, names)}")
        with self._accessing():
            for file in [*files, self._first_file] if name == FIRST else files:
                file.unlink(missing_ok=True)

    def _file(self, token: str) -> Path:
        return self.folder / f"{hashlib.sha256(token.encode()).hexdigest()}.json"

    def _stored(self) -> dict[Path, Grant]:
        with self._accessing():
            files = self.folder.iterdir() if self.folder.exists() else ()
            return {file: grant for file in files if file.suffix == ".json" and (grant := _read(file))}

    @contextmanager
    def _accessing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"cannot use the token folder {self.folder}: {cause(error)}; check --tokens"
            ) from None


def _read(file: Path) -> Grant | None:
    """A record that is missing or damaged grants nothing."""
    try:
        return Grant(**json.loads(file.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
