import json
import random
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import biover
from biover.cli import options
from biover.errors import InputError

if TYPE_CHECKING:
    from biover.generation.orders import Order

app = typer.Typer()

_PROMPT = "Type changes such as `jaw=wide, age=older`, or `undo`, `restart DESCRIPTION` or `done`."
#: The options that make no sense beside each of these.
_CLASHES = {
    "photo": ("seed", "count", "typical", "to", "witness", "width"),
    "witness": ("count", "morph", "to", "like"),
    "typical": ("seed", "count"),
    "to": ("like",),
}


@app.command()
def generate(
    out: Annotated[
        Path, typer.Option(metavar="DIR|FILE", help="A folder, or a .png, .jpg, .webp or .gif file.")
    ] = Path(),
    seed: Annotated[
        int | None,
        typer.Option(min=0, max=2**63, help="The same seed gives the same face. [default: random]"),
    ] = None,
    count: Annotated[
        int | None, typer.Option(min=1, max=1_000_000, help="How many faces. [default: 1]")
    ] = None,
    levels: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="PROPERTY=LEVEL", help="Describe the face; repeatable."),
    ] = None,
    typical: Annotated[
        bool, typer.Option("--typical", help="The description's prototype, not a random face.")
    ] = False,
    photo: Annotated[Path | None, typer.Option(metavar="FILE", help="Edit this photo.")] = None,
    like: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="BEFORE AFTER", help="Copy the change between two photos of someone."),
    ] = None,
    morph: Annotated[
        int | None,
        typer.Option(
            min=2,
            max=100,
            metavar="FRAMES",
            help="Show the change as a strip, or animated in a .gif or .webp.",
        ),
    ] = None,
    to: Annotated[
        int | None, typer.Option(min=0, metavar="SEED", help="Morph into this seed's face.")
    ] = None,
    witness: Annotated[
        bool, typer.Option("--witness", help="Read changes line by line, and redraw the face after each.")
    ] = False,
    method: Annotated[
        Literal["towards", "parallel", "mixed"], typer.Option(help="How a witness's changes move the face.")
    ] = "parallel",
    width: Annotated[int | None, typer.Option(min=16, max=2048, help="In pixels. [default: 420]")] = None,
    grey: Annotated[bool, typer.Option("--grey", help="Write without colour.")] = False,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A face space from `biover train`.")
    ] = None,
    config: Annotated[
        str,
        typer.Option("--config", "-c", metavar="SYSTEM", help="The system that finds the face in a photo."),
    ] = "default",
    face: options.FaceNumber = None,
    eyes: options.Eyes = None,
    show: Annotated[bool, typer.Option("--list", help="List the properties and their levels.")] = False,
    as_json: options.Json = False,
) -> None:
    """Make faces of people who do not exist, or edit a photo."""
    _refuse_clashes({name for name, value in locals().items() if value is not None and value is not False})
    from biover.generation import load_generator, orders, settings

    generator = load_generator(model)
    if show:
        lines = (f"{one.name:20}{', '.join(one.levels)}" for one in generator.properties)
        print(
            json.dumps({"properties": {one.name: one.levels for one in generator.properties}})
            if as_json
            else "\n".join(lines)
        )
        return
    described = biover.Property.amounts(generator.properties, settings(levels or []))
    example = (_photo(config, like[0]), _photo(config, like[1])) if like else None
    order = orders.Order(generator, described, example, morph or (1 if to is None else 7), width or 420, grey)
    first = random.randrange(10**6) if seed is None else seed
    seeds = [None] if photo or typical else orders.seeds(first, count or 1)
    if len(seeds) > 1 and orders.names_picture(out):
        raise InputError(f"{count} faces need a folder, and {out} names a picture; change --out")
    names = (
        [f"{photo.stem}-edited.png"]
        if photo
        else [f"face-{'typical' if one is None else one}.png" for one in seeds]
    )
    paths = [orders.destination(out, name) for name in names]
    _refuse_overwriting(paths[0], [photo, *(like or ())])
    if photo:
        order.write(paths[0], order.edits(_photo(config, photo, eyes, face)), edited=True)
    elif witness:
        _interview(order, biover.Witness(generator, order.sketch(seeds[0]), method), paths[0])
    else:
        for one, path in biover.progress(list(zip(seeds, paths, strict=True)), "Drawing faces"):
            order.write(path, order.faces(one, to))
    written = paths[0] if len(paths) == 1 else f"{len(paths)} faces in {out}"
    print(
        json.dumps({"files": list(map(str, paths)), "seeds": seeds, "synthetic": True})
        if as_json
        else f"Wrote {written}."
    )


def _refuse_clashes(given: set[str]) -> None:
    for name, others in _CLASHES.items():
        if name in given and (clashing := sorted(given.intersection(others))):
            raise InputError(f"--{name} and --{clashing[0]} don't go together; leave one out")
    if "photo" not in given and given & {"face", "eyes"}:
        raise InputError("--face and --eyes point into a photo; add --photo")


def _refuse_overwriting(path: Path, inputs: list[Path | None]) -> None:
    if path.exists() and any(one and one.exists() and one.samefile(path) for one in inputs):
        raise InputError(f"writing {path} would replace the original photo; choose another --out")


def _photo(config: str, path: Path, eyes: str | None = None, face: int | None = None) -> "biover.Photo":
    portrait = biover.load(config).portrait(path, eyes=options.eye_points(eyes), face=face)
    return biover.Photo(portrait.image, portrait.detection.landmarks)


def _interview(order: "Order", witness: "biover.Witness[object]", path: Path) -> None:
    def draw() -> None:
        order.write(path, [order.generator.render(witness.sketch, order.width).image])

    draw()
    print(f"The face is in {path}. {_PROMPT}", file=sys.stderr)
    for line in sys.stdin:
        if line.strip().lower() == "done":
            break
        try:
            witness.hear(line)
        except InputError as error:
            # A slip at the keyboard must not end the interview; one in a script must not pass.
            if not sys.stdin.isatty():
                raise
            print(error, file=sys.stderr)
        draw()
