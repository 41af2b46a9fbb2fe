"""The command line. Modules here import the library inside their commands, so that `--help` is quick."""

import atexit
import contextlib
import gc
import io
import json
import logging
import os
import re
import sys
from typing import NoReturn

from biover.cli.advice import advised
from biover.errors import BioverError

ERROR = 2
INTERRUPTED = 130
# A camera's URL that was typed in the wrong place is echoed as an id, a path or an extra argument.
_URL_SECRETS = re.compile(
    r"\b((?:rtsps?|https?):/+)\S*@|(?<=[?&_])(?:password|pwd|pass)=[^\s&']*", re.IGNORECASE
)


def main() -> NoReturn:
    """Run a command. Statuses 0 and 1 are verdicts, so every way of failing must end in another."""
    # Imports make many objects and little garbage: collecting less, and not at exit, shortens a cold start.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # An id that the terminal can't show must not turn finished work into an error.
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="biover: %(message)s")
    logging.getLogger("biover").setLevel(logging.INFO)
    try:
        from biover.cli.application import run

        status = run()
        print(end="", flush=True)
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BaseException as error:
        status = ERROR
        with contextlib.suppress(OSError):
            _report(error)
    sys.exit(status)


def _report(error: BaseException) -> None:
    if os.environ.get("BIOVER_DEBUG"):
        logging.exception(error)
    if isinstance(error, BrokenPipeError) or isinstance(error.__context__, BrokenPipeError):
        # The reader has gone. Python would complain again as it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return
    code, message = (
        "internal_error",
        f"unexpected {error!r}; set BIOVER_DEBUG=1 to see where, and please report it",
    )
    if isinstance(error, BioverError):
        code, message = error.code, advised(error.code, str(error))
    message = " ".join(_URL_SECRETS.sub(r"\1", message).split())
    print(f"biover: error: {message}", file=sys.stderr)
    if "--json" in sys.argv:
        print(json.dumps({"outcome": "error", "code": code, "score": None, "fmr": None, "reason": message}))
