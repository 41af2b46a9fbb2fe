"""The command line. Modules here import the library inside their commands, so that `--help` is quick."""

import importlib
import io
import json
import logging
import os
import pkgutil
import sys
from typing import NoReturn

import typer

from biover.cli import commands
from biover.errors import BioverError

ERROR = 2


def application() -> typer.Typer:
    app = typer.Typer(
        help="Verify a claimed identity, from one passport photo to CCTV stills or clips.",
        epilog="Exit status: 0 match or success, 1 no match, 2 error, 3 inconclusive.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    return app


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # An id that the terminal can't show must not turn finished work into an error.
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="biover: %(message)s")
    logging.getLogger("biover").setLevel(logging.INFO)
    try:
        application()(prog_name="biover")
    except SystemExit as stop:
        # Typer leaves with 1 on a closed pipe or an aborted prompt, which a caller would read as "no match".
        sys.exit(ERROR if isinstance(stop.__context__, OSError | typer.Abort) else stop.code)
    except BioverError as error:
        _fail(error, str(error))
    except Exception as error:
        _fail(error, f"unexpected {error!r}; set BIOVER_DEBUG=1 to see where, and please report it")
    sys.exit(ERROR)


def _fail(error: Exception, message: str) -> None:
    if os.environ.get("BIOVER_DEBUG"):
        logging.exception(error)
    message = " ".join(message.split())
    if "--json" in sys.argv:
        print(json.dumps({"outcome": "error", "score": None, "fmr": None, "reason": message}))
    print(f"biover: error: {message}", file=sys.stderr)
