import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer

import biover
from biover.cli import bulk, options

app = typer.Typer()


@app.command()
def calibrate(
    trials: Annotated[
        Path,
        typer.Argument(
            metavar="TRIALS.csv|FOLDER",
            help="A list with path, subject and role, or only a folder of strangers.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="SYSTEM", help="The file to write.")],
    strangers: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER|LIST.csv", help="Unlabelled faces, one photo of each person."),
    ] = None,
    config: options.Config = "default",
    fmr: options.Fmr = None,
    scheduler: bulk.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Refit the decision to your own captures. Nobody needs to enrol again."""
    bulk.check_system_out(out, trials)
    system = biover.calibrate(
        biover.load(config), trials, strangers=strangers, fmr=options.rate(fmr), scheduler=scheduler
    )
    dataclasses.replace(system, name=out.stem).save(out)
    if as_json:
        print(json.dumps({"out": str(out), "target_fmr": system.target_fmr}))
    else:
        print(f"Wrote {out}, with a target FMR of {system.target_fmr:g}. Use it with --config {out}.")
