"""Options of the commands that work through a list."""

from pathlib import Path
from typing import Annotated

import typer

from biover.cli import options
from biover.errors import InputError

Trials = Annotated[
    Path, typer.Argument(metavar="TRIALS.csv", help="A list with the columns path, subject and role.")
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="Run on the Dask cluster at tcp://HOST:PORT. [default: local cores]"
    ),
]


def check_system_out(out: Path, listing: Path) -> None:
    """Refuse, before the long work, an --out that can't take trained state."""
    from biover.storage.folders import nearest_folder

    if out.is_dir() or out.suffix.lower() in (".yaml", ".yml", ".csv"):
        raise InputError(f"--out names the system to write, such as site.biover, and not {out}")
    options.spare([listing], out, "--out")
    nearest_folder(out.parent)
