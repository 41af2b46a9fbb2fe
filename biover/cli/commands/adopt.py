import dataclasses
import json
from pathlib import Path
from typing import Annotated, Literal

import typer

import biover
from biover.cli import bulk, options

app = typer.Typer()

_NO_HOLDERS = "It has seen no holders, so it never says no_match; to teach it, give --trials."


@app.command()
def adopt(
    model: Annotated[Path, typer.Argument(metavar="MODEL.onnx", help="A face embedder.")],
    faces: Annotated[
        Path, typer.Argument(metavar="FOLDER|LIST.csv", help="Unlabelled faces, one photo of each person.")
    ],
    out: Annotated[Path, typer.Option(metavar="SYSTEM", help="The file to write.")],
    trials: Annotated[
        Path | None, typer.Option(metavar="TRIALS.csv", help="Labelled captures, to learn how holders score.")
    ] = None,
    mean: Annotated[
        float | None, typer.Option(help="Taken from each pixel. Found by trial if left out.")
    ] = None,
    scale: Annotated[float | None, typer.Option(help="Then multiplies it. Found likewise.")] = None,
    channels: Annotated[Literal["rgb", "bgr"] | None, typer.Option(help="Found likewise.")] = None,
    fmr: options.Fmr = None,
    as_json: options.Json = False,
) -> None:
    """Build a calibrated system about your own ONNX embedder."""
    bulk.check_system_out(out, faces)
    options.spare([model], out, "--out")
    system = biover.adopt(
        model, faces, trials=trials, mean=mean, scale=scale, channels=channels, fmr=options.rate(fmr)
    )
    dataclasses.replace(system, name=out.stem).save(out)
    extractor = system.pipeline.extractor.spec
    found = {
        key: extractor[key] for key in ("size", "channels", "mean", "scale", "tensor") if key in extractor
    }
    if as_json:
        print(json.dumps({"out": str(out), "target_fmr": system.target_fmr, **found}))
        return
    print(f"Wrote {out}, with a target FMR of {system.target_fmr:g}. Use it with --config {out}.")
    print("The network is run with " + ", ".join(f"{key} {value}" for key, value in found.items()) + ".")
    if not trials:
        print(_NO_HOLDERS)
