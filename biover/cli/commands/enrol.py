import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import biover
from biover.cli import galleries, options
from biover.cli.claims import announce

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
    face: options.FaceNumber = None,
    eyes: options.Eyes = None,
    as_json: options.Json = False,
) -> None:
    """Store a person in the gallery, and check their portrait."""
    with galleries.open_gallery(gallery, config, create=True) as opened:
        try:
            done = opened.enrol(
                id,
                *photos,
                existing=galleries.existing(add, replace),
                expires=galleries.expiry(expires),
                keep_portrait=not no_portrait,
                eyes=options.eye_points(eyes),
                face=face,
            )
        except biover.AcquisitionError as error:
            announce(opened.system.refuse(f"{error}; nothing was stored"), as_json)
    count = f"{done.entry.photos} photo{'s' * (done.entry.photos > 1)}"
    reason = f"{done.entry.id}, from {count}, in {opened.name}"
    if as_json:
        checks = [
            {"photo": str(photo), **asdict(check)}
            for photo, portrait in zip(photos, done.portraits, strict=True)
            for check in portrait.checks
        ]
        result = {"outcome": "enrolled", "score": None, "fmr": None, "reason": reason}
        print(json.dumps({**result, **done.entry.as_dict(), "gallery": opened.name, "checks": checks}))
    else:
        print(f"enrolled: {reason}", *_describe(done, photos), sep="\n")


def _describe(done: "Enrolled", photos: list[Path]) -> list[str]:
    lines = [f"  expires {done.entry.as_dict()['expires']}"] if done.entry.expires else []
    for photo, portrait in zip(photos, done.portraits, strict=True):
        lines += [f"  {photo}"] if len(photos) > 1 else []
        lines += [f"  {check}" for check in portrait.checks]
    return lines
