"""An output folder that holds one run's files, and none of the run before."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from biover.errors import InputError
from biover.storage.files import cause
from biover.storage.folders import staged


@contextmanager
def replacing(folder: Path, earlier: Collection[Path]) -> Iterator[Path]:
    """As `staged`. Once the new files are in place, the `earlier` ones that are left are removed."""
    with staged(folder) as draft:
        yield draft
        stale = [file for file in earlier if not (draft / file.relative_to(folder)).exists()]
    for file in stale:
        try:
            file.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"cannot remove an earlier run's {file}: {cause(error)}") from None
        with suppress(OSError):  # only an empty folder goes
            file.parent.rmdir()
