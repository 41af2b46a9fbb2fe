"""The pages of a PDF. They are drawn in another process, which is stopped at a limit on time or memory."""

import io
import json
import math
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from biover.errors import InputError
from biover.media.inputs import MAX_DOCUMENT_PIXELS, MAX_PAGES, MAX_PIXELS, Input
from biover.types.faces import Image

MAX_MEGABYTES = 1200
MAX_SECONDS = 15  # for all the pages, besides what large files are allowed
SECONDS_A_MEGABYTE = 1

_PROGRAM = Path(__file__).with_name("pdf_drawing.py")
_ONE_AT_A_TIME = threading.Lock()  # so that several uploads can't take the limit each


def render_pages(opened: Input) -> Iterator[Image]:
    # With -P, the program's own folder stays off its import path.
    command = [sys.executable, "-P", str(_PROGRAM), str(MAX_MEGABYTES << 20), str(MAX_PIXELS)]
    pipe, pixels = subprocess.PIPE, 0
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        try:
            drawer = _Drawer(opened, process)
            count = drawer.open()
            opened.limit(count, MAX_PAGES, "pages")
            for _ in range(count):
                page = drawer.next_page()
                pixels += page[..., 0].size
                opened.limit(pixels / 1e6, MAX_DOCUMENT_PIXELS // 10**6, "megapixels in all its pages")
                yield page
        finally:
            process.kill()
            with suppress(BrokenPipeError):  # what it never read can't be flushed
                cast(IO[bytes], process.stdin).close()


class _Drawer:
    def __init__(self, opened: Input, process: "subprocess.Popen[bytes]") -> None:
        self._opened, self._process = opened, process
        self._input, self._output = cast(IO[bytes], process.stdin), cast(io.BufferedReader, process.stdout)
        self._seconds = self._left = MAX_SECONDS + SECONDS_A_MEGABYTE * opened.size / 2**20

    def open(self) -> int:
        """The number of pages."""
        with self._bounded():
            return self._ask(b"%d\n%b" % (self._opened.size, self._opened.read()))["pages"]

    def next_page(self) -> Image:
        with self._bounded():
            width, height, stride = self._ask(b".")["size"]
            rows = np.empty((height, stride), np.uint8)
            if self._output.readinto(rows.data) != rows.size:
                raise EOFError
        return np.ascontiguousarray(rows[:, : 3 * width].reshape(height, width, 3))

    def _ask(self, request: bytes) -> dict[str, Any]:
        self._input.write(request)
        self._input.flush()
        if not (line := self._output.readline()):
            raise EOFError
        answer = json.loads(line)
        if "password" in answer:
            raise InputError(f"{self._opened.name} needs a password; save a copy without one")
        if "limit" in answer:
            self._opened.limit(math.inf, *answer["limit"])
        if "damaged" in answer:
            with self._opened.decoding():
                raise ValueError(answer["damaged"])
        return answer

    @contextmanager
    def _bounded(self) -> Iterator[None]:
        with _ONE_AT_A_TIME:
            start, timer = time.monotonic(), threading.Timer(self._left, self._process.kill)
            timer.start()
            try:
                yield
            except (EOFError, BrokenPipeError):
                late = time.monotonic() - start >= self._left
                limit = f"{self._seconds:.0f} s" if late else f"{MAX_MEGABYTES} MB of memory"
                problem = f"{self._opened.name} can't be drawn within the limit of {limit}"
                raise InputError(f"{problem}; export its photo as JPEG") from None
            finally:
                timer.cancel()
                self._left -= time.monotonic() - start
