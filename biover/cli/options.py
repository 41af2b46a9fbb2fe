"""Options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

import typer

from biover.errors import InputError
from biover.types.rates import parse_rate

_CONFIG_HELP = "A shipped system's name, a YAML file or a trained system."


def _seconds(text: str) -> float:
    """Seconds, or a time as a video player shows it."""
    if re.fullmatch(r"\d+(:[0-5]\d){1,2}(\.\d+)?", text):
        return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))
    try:
        return float(text)
    except ValueError:
        raise typer.BadParameter(f"give a time such as 90.5 or 1:30.5, not {text!r}") from None


Config = Annotated[str, typer.Option("--config", "-c", metavar="SYSTEM", help=_CONFIG_HELP)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Fmr = Annotated[
    str | None,
    typer.Option(
        metavar="RATE", help="The target false match rate, as 0.001 or 0.1%. [default: the system's]"
    ),
]
Eyes = Annotated[
    str | None,
    typer.Option(metavar="X,Y,X,Y", help="The eye positions, left of the picture first; skips detection."),
]
FaceNumber = Annotated[
    int | None, typer.Option("--face", min=1, help="Which of several faces in the photo, from the left.")
]
Probes = Annotated[
    list[str],
    typer.Argument(
        metavar="PROBE...",
        help="A still, a clip or several of one capture; a camera's URL, camera:N, or - for a pipe.",
    ),
]
Region = Annotated[str | None, typer.Option(metavar="X,Y,W,H", help="Where in the picture the claimant is.")]
Start = Annotated[
    float | None,
    typer.Option(metavar="TIME", parser=_seconds, help="Skip the clip before this time, as 90 or 1:30."),
]
End = Annotated[
    float | None, typer.Option(metavar="TIME", parser=_seconds, help="Skip the clip from this time on.")
]
Claimant = Annotated[
    str | None,
    typer.Option(
        metavar="nearest|only|any", help="Who in view may match. [default: the system's, or nearest]"
    ),
]
Timeout = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="How long to watch a live source. [default: 5]")
]
Aspect = Annotated[
    str | None,
    typer.Option(metavar="W:H", help="The probe's true shape, such as 16:9, if it is stored squeezed."),
]
Rotate = Annotated[
    int | None, typer.Option(metavar="DEGREES", help="Turn the probe clockwise by 90, 180 or 270.")
]
Evidence = Annotated[
    Path | None, typer.Option(metavar="OUT.png", help="Draw the reference and the frames behind the verdict.")
]
Report = Annotated[
    Path | None, typer.Option(metavar="OUT.html", help="Write a case report: one page to print and file.")
]


def rate(text: str | None) -> float | None:
    if text is None:
        return None
    try:
        return parse_rate(text)
    except ValueError as error:
        raise InputError(f"--fmr {error}") from None


def four_numbers(text: str | None, option: str) -> list[float] | None:
    if text is None:
        return None
    try:
        a, b, c, d = map(float, text.replace(",", " ").split())
    except ValueError:
        raise InputError(f"{option} takes four numbers with commas between them, not {text!r}") from None
    return [a, b, c, d]


def eye_points(text: str | None, option: str = "--eyes") -> list[list[float]] | None:
    numbers = four_numbers(text, option)
    return None if numbers is None else [numbers[:2], numbers[2:]]


def spare(inputs: list[Path], out: Path | None, option: str) -> None:
    """Refuse to write over what the command reads."""
    if out and out.exists() and any(path.exists() and path.samefile(out) for path in inputs):
        raise InputError(f"{option} would overwrite the input {out}; choose another name")
