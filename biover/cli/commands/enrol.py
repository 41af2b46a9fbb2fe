import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import biover
from biover.cli import galleries, options
from biover.cli.verdicts import announce

if TYPE_CHECKING:
    from biover.gallery import Enrolled

app = typer.Typer()


@app.command()
def enrol(
    id: galleries.Id,
    photos: Annotated[
        list[Path],
        typer.Argument(metavar="PHOTO...", help="Passport photos, scans or chip files of one person."),
    ],
    gallery: galleries.GalleryOption = None,
    config: galleries.SystemOption = None,
    add: galleries.Add = False,
    replace: galleries.Replace = False,
    expires: galleries.Expires = None,
    no_portrait: galleries.NoPortrait = False,
    force: galleries.Force = False,
    face: options.FaceNumber = None,
    eyes: options.Eyes = None,
    as_json: options.Json = False,
) -> None:
    """Store a person in the gallery, and check their portrait."""
    if galleries.names_file(id) and Path(id).name not in [photo.name for photo in photos]:
        raise biover.InputError(
            f"{id} is a file; give the person's id first, as in `biover enrol anna PHOTO`"
        )
    with galleries.open_gallery(gallery, config, create=True) as opened:
        try:
            done = opened.enrol(
                id,
                *photos,
                existing=galleries.existing(add, replace),
                expires=expires,
                keep_portrait=not no_portrait,
                eyes=options.eye_points(eyes),
                face=face,
                force=force,
            )
        except biover.AcquisitionError as error:
            announce(opened.system.refuse(f"{error}; nothing was stored", code=error.code), as_json)
    count = f"{done.entry.photos} photo{'s' * (done.entry.photos > 1)}"
    reason = f"{done.entry.id}, from {count}, in {opened.name}"
    if as_json:
        result = {
            "outcome": "enrolled",
            "code": "enrolled",
            "score": None,
            "fmr": None,
            "reason": reason,
            "gallery": opened.name,
        }
        print(json.dumps(result | _facts(done, photos)))
    else:
        print(f"enrolled: {reason}", *_describe(done, photos), sep="\n")


def _facts(done: "Enrolled", photos: list[Path]) -> dict[str, Any]:
    checks = [
        {"photo": str(photo), **asdict(check)}
        for photo, portrait in zip(photos, done.portraits, strict=True)
        for check in portrait.checks
    ]
    mismatched = [str(photos[index]) for index in done.mismatched]
    return {**done.entry.as_dict(), "checks": checks, "mismatched": mismatched}


def _describe(done: "Enrolled", photos: list[Path]) -> list[str]:
    lines = [f"  expires {done.entry.as_dict()['expires']}"] if done.entry.expires else []
    for photo, portrait in zip(photos, done.portraits, strict=True):
        lines += [f"  {photo}"] if len(photos) > 1 else []
        lines += [f"  {check}" for check in portrait.checks]
    return lines
