"""Options of the commands that work through a list."""

from pathlib import Path
from typing import Annotated

import typer

Trials = Annotated[
    Path, typer.Argument(metavar="TRIALS.csv", help="A list with the columns path, subject and role.")
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="Run on the Dask cluster at tcp://HOST:PORT. [default: local cores]"
    ),
]
