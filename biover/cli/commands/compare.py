from pathlib import Path
from typing import Annotated

import typer

import biover
from biover.cli import options
from biover.cli.claims import Claim, announce

app = typer.Typer()


@app.command()
def compare(
    photo: Annotated[Path, typer.Argument(metavar="PHOTO", help="The passport photo, scan or chip file.")],
    probes: options.Probes,
    config: options.Config = "default",
    fmr: options.Fmr = None,
    face: options.FaceNumber = None,
    photo_eyes: Annotated[
        str | None, typer.Option(metavar="X,Y,X,Y", help="As --eyes, for the photo instead of the probe.")
    ] = None,
    eyes: options.Eyes = None,
    region: options.Region = None,
    start: options.Start = None,
    end: options.End = None,
    evidence: options.Evidence = None,
    as_json: options.Json = False,
) -> None:
    """Check a probe against a photo, and store nothing."""
    options.spare([photo, *probes], evidence, "--evidence")
    system = biover.load(config)
    try:
        portrait = system.portrait(photo, eyes=options.eye_points(photo_eyes, "--photo-eyes"), face=face)
    except biover.AcquisitionError as error:
        # A probe that is missing or damaged is an error, whatever the photo shows.
        system.observe(*probes, start=start, end=end)
        announce(system.refuse(str(error), fmr=options.rate(fmr)), as_json)
    claim = Claim(probes, fmr, eyes, region, start, end, evidence)
    announce(claim.check(system, system.enrol(portrait), portrait), as_json)
