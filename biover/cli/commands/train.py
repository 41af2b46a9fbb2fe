import dataclasses
import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

import biover
from biover.cli import bulk, options

app = typer.Typer()


@app.command()
def train(
    config: Annotated[str, typer.Argument(metavar="CONFIG", help="A shipped system's name or a YAML file.")],
    data: Annotated[
        Path, typer.Argument(metavar="DATA.csv", help="A list with the columns path and subject.")
    ],
    out: Annotated[Path, typer.Option(metavar="SYSTEM", help="The file to write.")],
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Fit a config's components to a list of images."""
    bulk.check_system_out(out, data)
    trained = biover.train(config, data, seed=seed)
    advice = ""
    if isinstance(trained, biover.System):
        trained = dataclasses.replace(trained, name=out.stem)
        command = shlex.join(["biover", "calibrate", "TRIALS.csv", "--config", str(out), "--out", str(out)])
        advice = f" It gives scores; for verdicts, run `{command}`."
    trained.save(out)
    print(json.dumps({"out": str(out)}) if as_json else f"Wrote {out}.{advice}")
