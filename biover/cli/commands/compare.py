import os
from pathlib import Path
from typing import Annotated

import typer

import biover
from biover.cli import options
from biover.cli.claims import Claim

app = typer.Typer()


@app.command()
def compare(
    photo: Annotated[Path, typer.Argument(metavar="PHOTO", help="The passport photo, scan or chip file.")],
    probes: options.Probes,
    config: options.Config = "default",
    fmr: options.Fmr = None,
    claimant: options.Claimant = None,
    face: options.FaceNumber = None,
    photo_eyes: Annotated[
        str | None, typer.Option(metavar="X,Y,X,Y", help="As --eyes, for the photo instead of the probe.")
    ] = None,
    eyes: options.Eyes = None,
    region: options.Region = None,
    start: options.Start = None,
    end: options.End = None,
    timeout: options.Timeout = None,
    aspect: options.Aspect = None,
    rotate: options.Rotate = None,
    evidence: options.Evidence = None,
    report: options.Report = None,
    as_json: options.Json = False,
) -> None:
    """Check a probe against a photo, and store nothing."""
    if photo.stem == str(photo) and not os.path.lexists(photo):
        raise biover.InputError(f"there is no file {photo}; for an enrolled id, use `biover verify`")
    options.spare([photo], evidence, "--evidence")
    options.spare([photo], report, "--report")
    claim = Claim(
        probes,
        evidence,
        report,
        fmr=fmr,
        claimant=claimant,
        eyes=eyes,
        region=region,
        start=start,
        end=end,
        timeout=timeout,
        aspect=aspect,
        rotate=rotate,
    )
    points = options.eye_points(photo_eyes, "--photo-eyes")
    system = biover.load(config)
    with claim:
        reference = claim.held(photo)
        case = system.compare(reference, *claim.probes, photo_eyes=points, face=face, **claim.options)
        claim.write_report(case, reference, photo_eyes=points, face=face)
    claim.announce(case, as_json)
