import json
import random
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import biover
from biover.cli import options
from biover.errors import InputError

if TYPE_CHECKING:
    from biover.generation.drawing import Drawing

app = typer.Typer()

_PROMPT = "Type `jaw=wide, age=older`, `adjust beard=full`, `undo`, `restart DESCRIPTION` or `done`."
#: The options that make no sense beside each of these.
_CLASHES = {
    "photo": ("seed", "count", "typical", "to", "witness", "width", "adjust"),
    "witness": ("count", "morph", "to", "like"),
    "typical": ("seed", "count"),
    "to": ("like",),
}
#: The option without which each of these would do nothing.
_NEEDS = {"face": "photo", "eyes": "photo", "method": "witness"}
_MAX_YAW = 25  # the face space is frontal, and makes nonsense of a three-quarter view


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
    adjust: Annotated[
        list[str] | None,
        typer.Option(metavar="CONTROL=LEVEL", help="Set one thing, and hold the others; repeatable."),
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
        Literal["towards", "parallel", "mixed"] | None,
        typer.Option(help="How a witness's changes move the face. [default: parallel]"),
    ] = None,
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
    show: Annotated[bool, typer.Option("--list", help="List the properties and controls.")] = False,
    as_json: options.Json = False,
) -> None:
    """Make faces of people who do not exist, or edit a photo."""
    _refuse_clashes({name for name, value in locals().items() if value is not None and value is not False})
    from biover.generation import drawing, load_generator, settings

    generator = load_generator(model)
    if show:
        _list(generator, as_json)
        return
    described = _described(generator, settings(levels or []))
    adjusted = biover.Property.amounts(generator.controls, settings(adjust or []))
    example = (_example(config, like[0]), _example(config, like[1])) if like else None
    frames = morph or (1 if to is None else 7)
    job = drawing.Drawing(generator, described, example, frames, width or 420, grey, adjusted)
    first = random.randrange(10**6) if seed is None else seed
    seeds = [None] if photo or typical else drawing.seeds(first, count or 1)
    paths = drawing.destinations(out, [_name(photo, drawn_seed) for drawn_seed in seeds])
    options.spare([source for source in (photo, *(like or ())) if source], paths[0], "--out")
    if photo:
        job.write(paths[0], job.edits(_photo(config, photo, eyes, face)), edited=True)
    elif witness:
        _interview(job, biover.Witness(generator, job.sketch(seeds[0]), method or "parallel"), paths[0])
    else:
        job.write_faces(dict(zip(paths, seeds, strict=True)), to)
    _report(paths, seeds, as_json)


def _refuse_clashes(given: set[str]) -> None:
    for name, others in _CLASHES.items():
        if name in given and (clashing := sorted(given.intersection(others))):
            raise InputError(f"--{name} and --{clashing[0]} don't go together; leave one out")
    for name, needed in _NEEDS.items():
        if name in given and needed not in given:
            raise InputError(f"--{name} does nothing alone; add --{needed}")


def _described(generator: "biover.FaceGenerator[object]", levels: dict[str, str]) -> dict[str, float]:
    try:
        return biover.Property.amounts(generator.properties, levels)
    except InputError as error:
        raise InputError(f"{error}. Colours, facial hair and an age in years go with --adjust") from None


def _list(generator: "biover.FaceGenerator[object]", as_json: bool) -> None:
    kinds = {"properties": generator.properties, "controls": generator.controls}
    if as_json:
        print(json.dumps({kind: {trait.name: trait.levels for trait in kinds[kind]} for kind in kinds}))
        return
    for heading, traits in zip(
        ("Properties, for --set", "Controls, for --adjust"), kinds.values(), strict=True
    ):
        print(f"{heading}:")
        for trait in traits:
            low, *_, high = trait.levels.values()
            print(f"  {trait.name:19} {', '.join(trait.levels)} ({low:g} to {high:g})")


def _name(photo: Path | None, seed: int | None) -> str:
    return f"{photo.stem}-edited.png" if photo else f"face-{'typical' if seed is None else seed}.png"


def _report(paths: Sequence[Path], seeds: Sequence[int | None], as_json: bool) -> None:
    if as_json:
        print(json.dumps({"files": list(map(str, paths)), "seeds": seeds, "synthetic": True}))
    else:
        written = paths[0] if len(paths) == 1 else f"{len(paths)} faces in {paths[0].parent}"
        print(f"Wrote {written}." if seeds[0] is None else f"Wrote {written}, from seed {seeds[0]}.")


def _photo(config: str, path: Path, eyes: str | None = None, face: int | None = None) -> "biover.Photo":
    portrait = biover.load(config).portrait(path, eyes=options.eye_points(eyes), face=face)
    if (yaw := abs(portrait.face.condition.yaw)) > _MAX_YAW:
        raise InputError(f"the head in {path} is turned by {yaw:.0f} degrees; use a photo from the front")
    return biover.Photo(portrait.image, portrait.detection.landmarks)


def _example(config: str, path: Path) -> "biover.Photo":
    try:
        return _photo(config, path)
    except biover.AcquisitionError:
        # The usual advice is --face or --eyes, and those point into --photo.
        raise InputError(f"--like needs one clear face in {path}; crop it, or use another photo") from None


def _interview(job: "Drawing", witness: "biover.Witness[object]", path: Path) -> None:
    def draw() -> None:
        job.write(path, [job.generator.render(witness.sketch, job.width).image])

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
