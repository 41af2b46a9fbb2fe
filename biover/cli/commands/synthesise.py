import json
from pathlib import Path
from typing import Annotated

import typer

import biover
from biover.cli import options

app = typer.Typer()


@app.command()
def synthesise(
    photo: Annotated[Path, typer.Argument(metavar="PHOTO", help="The passport photo, scan or chip file.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write in.")] = Path("views"),
    config: options.Config = "classical",
    face: options.FaceNumber = None,
    eyes: options.Eyes = None,
    as_json: options.Json = False,
) -> None:
    """Write the views that enrolment makes of a photo, and a contact sheet."""
    from biover.rendering.views import synthesise

    *views, sheet = synthesise(biover.load(config), photo, out, eyes=options.eye_points(eyes), face=face)
    if as_json:
        print(json.dumps({"views": list(map(str, views)), "sheet": str(sheet)}))
    else:
        print(f"Wrote {len(views)} pictures in {out}, the aligned photo first. {sheet} shows them all.")
