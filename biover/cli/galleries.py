"""What the commands that use a gallery share."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

import biover
from biover.errors import InputError

if TYPE_CHECKING:
    from biover.gallery import Gallery
    from biover.gallery.rules import Existing

Id = Annotated[str, typer.Argument(metavar="ID", help="The person's id: any text.")]
GalleryOption = Annotated[
    str | None,
    typer.Option(
        "--gallery",
        "-g",
        metavar="FILE|URL",
        help="A file or a postgresql:// URL. [default: $BIOVER_GALLERY, or the user's own]",
    ),
]
SystemOption = Annotated[
    str | None,
    typer.Option(
        "--config",
        "-c",
        metavar="SYSTEM",
        help="A shipped system's name, a YAML file or a trained system. [default: the gallery's own]",
    ),
]
Add = Annotated[bool, typer.Option("--add", help="Add to the photos of an id that exists.")]
Replace = Annotated[bool, typer.Option("--replace", help="Replace an id that exists.")]
Expires = Annotated[
    str | None, typer.Option(metavar="WHEN", help="The last day, as 2035-01-31, a span, as 90d, or never.")
]
Force = Annotated[bool, typer.Option("--force", help="Take a photo even if it seems to show someone else.")]
NoPortrait = Annotated[
    bool, typer.Option("--no-portrait", help="Keep no picture, and so do without `gallery migrate`.")
]


def open_gallery(location: str | None, config: str | None = None, *, create: bool = False) -> "Gallery":
    from biover.gallery import Gallery

    return Gallery.open(location, None if config is None else biover.load(config), create=create)


def existing(add: bool, replace: bool) -> "Existing":
    if add and replace:
        raise InputError("--add and --replace contradict each other; give one")
    return "add" if add else "replace" if replace else "refuse"


def names_file(id: str) -> bool:
    """Whether what was typed as an id is a file's name, as when the id was left out."""
    return "." in id and os.path.isfile(id)  # noqa: PTH113, since Path's raises on a long name
