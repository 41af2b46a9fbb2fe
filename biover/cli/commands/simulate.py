import json
import shlex
from pathlib import Path
from typing import Annotated

import typer

import biover
from biover.cli import options

app = typer.Typer()


@app.command()
def simulate(
    photos: Annotated[
        Path, typer.Argument(metavar="PHOTOS.csv", help="Clean photos: path, subject and, if you wish, role.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the probes and their trials.csv.")],
    size: Annotated[
        list[str] | None,
        typer.Option("--size", metavar="PX,...", help="Face heights, forehead to chin. [default: 56,36,24]"),
    ] = None,
    damage: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME,...", help="Add any of motion, interlace, night and h264."),
    ] = None,
    tight: Annotated[bool, typer.Option("--tight", help="The photos are crops as high as the face.")] = False,
    config: options.Config = "default",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Turn clean photos into CCTV-like probes, with a trial list for `evaluate`."""
    from biover.evaluation import simulation

    heights = [word.removesuffix("px") for word in _words(size) if word != "px"]
    if not all(map(str.isdecimal, heights)):
        raise biover.InputError(f"--size takes whole pixels, such as 56,36,24, not {' '.join(heights)!r}")
    sizes = [int(height) for height in heights] or simulation.SIZES
    listing = simulation.simulate(
        biover.load(config), photos, out, sizes=sizes, damage=_words(damage), tight=tight, seed=seed
    )
    if as_json:
        print(json.dumps({"out": str(out), "trials": str(listing), "simulated": True}))
    else:
        command = shlex.join(["biover", "evaluate", str(listing), "--out", "DIR"])
        print(f"Wrote simulated probes. Measure them with `{command}`.")


def _words(values: list[str] | None) -> list[str]:
    return " ".join(values or []).lower().replace(",", " ").split()
