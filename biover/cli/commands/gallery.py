import itertools
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import biover
from biover.cli import ERROR, galleries, options
from biover.cli.advice import advised
from biover.cli.bulk import Scheduler
from biover.cli.galleries import GalleryOption, open_gallery
from biover.errors import InputError

app = typer.Typer()
commands = typer.Typer(
    help="List, import, renew, erase, audit, back up or migrate enrolments.", no_args_is_help=True
)
app.add_typer(commands, name="gallery")

# Widths are fixed, so that a long audit trail is printed as it is read. The id comes last, since the width of
# text in any script is the terminal's to know.
_ENTRY_COLUMNS = {"enrolled": 25, "expires": 25, "photos": 6, "portraits": 9, "id": 0}
_EVENT_COLUMNS = {
    "time": 25,
    "action": 10,
    "outcome": 12,
    "code": 18,
    "fmr": 8,
    "target_fmr": 10,
    "calibration": 16,
    "caller": 12,
    "camera": 12,
    "id": 0,
}

Yes = Annotated[bool, typer.Option("--yes", help="Confirm, since erasure can't be undone.")]


@commands.command("list")
def list_entries(gallery: GalleryOption = None, as_json: options.Json = False) -> None:
    """Show who is enrolled."""
    with open_gallery(gallery) as opened:
        entries = (entry.as_dict() for entry in opened.entries())
    if as_json:
        print(json.dumps({"gallery": opened.name, "subjects": list(entries)}))
    else:
        _print_table(map(_with_state, entries), _ENTRY_COLUMNS)


@commands.command()
def info(gallery: GalleryOption = None, as_json: options.Json = False) -> None:
    """Show the gallery's system, its size and where its key is."""
    with open_gallery(gallery) as opened:
        facts = opened.describe()
    _report(facts, "\n".join(f"{name:13}{value}" for name, value in facts.items()), as_json)


@commands.command("import")
def import_people(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="LIST.csv|FOLDER", help="A list with path and subject, or a folder of ID.jpg or ID/*.jpg."
        ),
    ],
    gallery: GalleryOption = None,
    config: galleries.SystemOption = None,
    add: galleries.Add = False,
    replace: galleries.Replace = False,
    expires: galleries.Expires = None,
    no_portrait: galleries.NoPortrait = False,
    force: galleries.Force = False,
    scheduler: Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Enrol in bulk. Run it again to resume."""
    from biover.gallery.bulk import enrol_all

    with open_gallery(gallery, config, create=True) as opened:
        report = enrol_all(
            opened,
            source,
            existing=galleries.existing(add, replace),
            expires=expires,
            keep_portraits=not no_portrait,
            force=force,
            scheduler=scheduler,
        )
    problems = {"warning": report.warnings, "failed": report.failures}
    lines = [
        _printable(f"{kind}: {problem.path} ({problem.id}): {advised(problem.code, problem.reason)}")
        for kind in problems
        for problem in problems[kind]
    ]
    failed = len({failure.id for failure in report.failures})
    renewed = f" ({report.renewed:,} with a new expiry)" if report.renewed else ""
    lines.append(
        f"{report.enrolled:,} enrolled, {report.skipped:,} already there{renewed}, {failed:,} failed."
    )
    _report({**asdict(report), "failed": failed}, "\n".join(lines), as_json)
    raise typer.Exit(ERROR if failed else 0)


@commands.command()
def renew(
    id: galleries.Id,
    expires: Annotated[str, typer.Option(metavar="WHEN", help="As 2035-01-31, 90d or never.")],
    gallery: GalleryOption = None,
    as_json: options.Json = False,
) -> None:
    """Give a person a new expiry, without their photo."""
    with open_gallery(gallery) as opened:
        entry = opened.renew(id, expires).as_dict()
    _report(entry, f"{entry['id']} expires {entry['expires'] or 'never'}.", as_json)


@commands.command()
def suspend(id: galleries.Id, gallery: GalleryOption = None, as_json: options.Json = False) -> None:
    """Refuse a person's claims, and keep their data."""
    with open_gallery(gallery) as opened:
        entry = opened.suspend(id)
    _report(entry.as_dict(), f"Suspended {entry.id}.", as_json)


@commands.command()
def resume(id: galleries.Id, gallery: GalleryOption = None, as_json: options.Json = False) -> None:
    """End a suspension."""
    with open_gallery(gallery) as opened:
        entry = opened.resume(id)
    _report(entry.as_dict(), f"Resumed {entry.id}.", as_json)


@commands.command()
def erase(
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    gallery: GalleryOption = None,
    yes: Yes = False,
    as_json: options.Json = False,
) -> None:
    """Erase people for good, and their link to the audit trail."""
    if not yes:
        raise InputError("erasure can't be undone; add --yes to go ahead")
    with open_gallery(gallery) as opened:
        erased = opened.erase(*ids)
    _report({"erased": erased}, f"Erased {', '.join(erased)}.", as_json)


@commands.command()
def purge(gallery: GalleryOption = None, yes: Yes = False, as_json: options.Json = False) -> None:
    """Erase everyone whose enrolment has expired."""
    if not yes:
        raise InputError("erasure can't be undone; `biover gallery list` shows who has expired; add --yes")
    with open_gallery(gallery) as opened:
        erased = opened.purge()
    _report({"erased": erased}, f"Erased {', '.join(erased) or 'nobody'}.", as_json)


@commands.command()
def audit(
    id: Annotated[str | None, typer.Argument(metavar="[ID]", help="Show this person's events alone.")] = None,
    gallery: GalleryOption = None,
    as_json: options.Json = False,
) -> None:
    """Show each enrolment, verdict and erasure."""
    with open_gallery(gallery) as opened:
        events = (event.as_dict() for event in opened.audit(id))
        if as_json:
            _print_events(opened.name, events)
        else:
            _print_table(events, _EVENT_COLUMNS)


@commands.command()
def backup(
    target: Annotated[str, typer.Argument(metavar="FILE|URL", help="A new file, or an empty database.")],
    gallery: GalleryOption = None,
    as_json: options.Json = False,
) -> None:
    """Copy the gallery, even while others write. The copy is itself a gallery."""
    with open_gallery(gallery) as opened:
        name, key = opened.backup(target), opened.key_location
    _report({"backup": name, "key": key}, f"Wrote {name}. It needs the key in {key}.", as_json)


@commands.command()
def restore(
    source: Annotated[str, typer.Argument(metavar="FILE|URL", help="A backup.")],
    gallery: GalleryOption = None,
    as_json: options.Json = False,
) -> None:
    """Put a backup's people back, even while the service runs. Later erasures stand."""
    done = biover.Gallery.restore(source, gallery)
    later = (
        "No record of erasures was found, so erase again whoever was erased since."
        if done.erased is None
        else f"{done.erased:,} stay erased."
    )
    aside = (
        f"\nThe damaged file is now {done.damaged}; delete it when you no longer need it."
        if done.damaged
        else ""
    )
    _report(asdict(done), f"Restored {done.restored:,}. {later}{aside}", as_json)


@commands.command()
def migrate(
    config: options.Config,
    gallery: GalleryOption = None,
    fmr: Annotated[
        str | None,
        typer.Option(
            metavar="RATE", help="The target. [default: the stricter of the gallery's and the system's]"
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Move everyone to another system.

    They are enrolled again from their stored portraits, all or nothing.
    """
    with open_gallery(gallery) as opened:
        system = biover.load(config)
        target = opened.migrate(system, fmr=options.rate(fmr))
    facts = {"system": system.name, "fingerprint": system.fingerprint, "target_fmr": target}
    name = f"{system.name} ({system.fingerprint})"
    _report(facts, f"{opened.name} now uses {name}, at a target FMR of {target:g}.", as_json)


@commands.command()
def rotate_key(gallery: GalleryOption = None, as_json: options.Json = False) -> None:
    """Change to a new key. Where the key is in BIOVER_KEY, put the new one in BIOVER_NEW_KEY."""
    with open_gallery(gallery) as opened:
        old = opened.key_location
        opened.rotate_key()
        new = opened.key_location
    text = f"The new key is in {new}; keep a copy.\nEarlier backups still need the key in {old}."
    _report({"key": new, "old_key": old}, text, as_json)


def _with_state(row: dict[str, Any]) -> dict[str, Any]:
    return next((row | {"expires": state} for state in ("expired", "suspended") if row[state]), row)


def _report(facts: Mapping[str, Any], text: str, as_json: bool) -> None:
    print(json.dumps(facts) if as_json else text)


def _printable(text: str) -> str:
    """A file's name may hold a line break or a terminal's escape code."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def _print_events(name: str, events: Iterable[Mapping[str, Any]]) -> None:
    """One JSON object, written as the trail is read."""
    texts = map(json.dumps, events)
    first = next(texts, "")  # so that an unknown id is an error before anything is printed
    print(f'{{"gallery": {json.dumps(name)}, "events": [{first}', end="")
    for text in texts:
        print(f", {text}", end="")
    print("]}")


def _cell(value: object) -> str:
    if value is None:
        return "-"
    return f"{value:.2g}" if isinstance(value, float) else str(value)


def _print_table(rows: Iterable[Mapping[str, Any]], widths: Mapping[str, int]) -> None:
    lines = ([_cell(row[name]) for name in widths] for row in rows)
    first = list(itertools.islice(lines, 1))  # so that an unknown id is an error before any heading
    for line in itertools.chain([list(widths)], first, lines):
        print("  ".join(map(str.ljust, line, widths.values())))
