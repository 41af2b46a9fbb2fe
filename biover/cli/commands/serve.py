import ipaddress
import json
import logging
import os
import signal
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from biover.cli import options
from biover.cli.galleries import GalleryOption, SystemOption, open_gallery
from biover.extras import require_extra
from biover.service.limits import Limits
from biover.toolkit.threads import thread_count

log = logging.getLogger(__name__)

app = typer.Typer()
tokens = typer.Typer(help="Create, list or revoke the service's bearer tokens.", no_args_is_help=True)
app.add_typer(tokens, name="tokens")

Folder = Annotated[
    Path | None,
    typer.Option("--tokens", metavar="FOLDER", envvar="BIOVER_TOKENS", help="Where the tokens are kept."),
]
Name = Annotated[str, typer.Argument(metavar="NAME", help="What the log calls the token, such as door-3.")]


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    gallery: GalleryOption = None,
    config: SystemOption = None,
    folder: Folder = None,
    cameras: Annotated[
        list[str] | None,
        typer.Option(
            "--camera", metavar="NAME=URL", envvar="BIOVER_CAMERAS", help="Keep this camera connected."
        ),
    ] = None,
    max_mb: Annotated[int, typer.Option(min=1, help="The largest request.")] = Limits.megabytes,
    rate: Annotated[float, typer.Option(min=0.001, help="Requests a second, for each token.")] = Limits.rate,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Requests worked on at once.", show_default="two for each core")
    ] = None,
    queue: Annotated[int, typer.Option(min=0, help="Requests that may wait.")] = Limits.queue,
    time_limit: Annotated[
        float, typer.Option(min=1, metavar="SECONDS", help="For one request.")
    ] = Limits.seconds,
    purge_after: Annotated[
        str | None, typer.Option(metavar="DAYS", help="Erase people this long after they expire, as 30d.")
    ] = None,
    create: Annotated[
        bool, typer.Option("--create", help="Make the gallery that is named, if it is not there.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Run the HTTP service and its page."""
    require_extra("serve")
    from biover.gallery.entries import parse_days
    from biover.service.app import create_app, listen, server
    from biover.service.cameras import named_cameras
    from biover.service.tokens import Tokens

    store, named = Tokens(folder), named_cameras(cameras or [])
    limits = Limits(max_mb, rate, workers or thread_count(), queue, seconds=time_limit)
    grace = None if purge_after is None else parse_days(purge_after)
    # A gallery that is named and is not there is more likely mistyped, or on a disk that is not mounted.
    create |= gallery is None and not os.environ.get("BIOVER_GALLERY")
    with listen(host, port) as socket, open_gallery(gallery, config, create=create) as opened:
        service = create_app(opened, store, limits, named, grace)
        opened.create()
        store.create_first()
        url = _url(*socket.getsockname()[:2])
        facts = {"url": url, "gallery": opened.name, "token_file": store.first_file and str(store.first_file)}
        hint = f"\nThe token is in {store.first_file}" if store.first_file else ""
        print(json.dumps(facts) if as_json else f"Serving {opened.name} at {url}{hint}", flush=True)
        logging.basicConfig(format="%(asctime)s biover: %(message)s", force=True)
        # Stop as on Ctrl+C, which closes the gallery. Otherwise commits would be left in its -wal file.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            server(service).run([socket])


def _url(address: str, port: int) -> str:
    if not ipaddress.ip_address(address).is_loopback:
        log.warning("other machines can reach %s, and it speaks plain HTTP; put TLS in front", address)
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


@tokens.command()
def create(
    name: Name,
    verify_only: Annotated[bool, typer.Option("--verify-only", help="It may not enrol or erase.")] = False,
    camera: Annotated[
        str | None, typer.Option(metavar="NAME", help="It may only verify, and only by this camera.")
    ] = None,
    folder: Folder = None,
    as_json: options.Json = False,
) -> None:
    """Make a token and print it, this once."""
    from biover.service.tokens import Tokens

    token = Tokens(folder).create(name, verify_only, camera)
    facts = {"name": name, "verify_only": verify_only or bool(camera), "camera": camera, "token": token}
    print(json.dumps(facts) if as_json else token)


@tokens.command("list")
def list_tokens(folder: Folder = None, as_json: options.Json = False) -> None:
    """Show each token's name, and what it may do."""
    from biover.service.tokens import Tokens

    grants = Tokens(folder).grants()
    lines = [f"{grant.name:24} {grant.rights}" for grant in grants]
    print(json.dumps({"tokens": list(map(asdict, grants))}) if as_json else "\n".join(lines) or "No tokens.")


@tokens.command()
def revoke(name: Name, folder: Folder = None, as_json: options.Json = False) -> None:
    """End a token. A running service refuses it from the next request."""
    from biover.service.tokens import Tokens

    Tokens(folder).revoke(name)
    print(json.dumps({"revoked": name}) if as_json else f"Revoked {name}.")
