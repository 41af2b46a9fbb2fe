"""`biover serve` in a process of its own, and a client that takes little of its CPU."""

import http.client
import json
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from prometheus_client.parser import text_string_to_metric_families

from biover.service.tokens import Tokens


@dataclass(frozen=True)
class Call:
    """A request, encoded once: the clients share the server's cores."""

    method: str
    path: str
    expected: tuple[int, ...]
    body: bytes
    headers: dict[str, str]


class Service:
    def __init__(self, url: str, tokens: Tokens) -> None:
        self.url, self.token = url, tokens.create("benchmark")
        self.door = tokens.create("door", verify_only=True)
        self._thread = threading.local()

    def prepare(self, line: str, *expected: int, token: str = "", **content: object) -> Call:
        method, path = line.split()
        headers = {"Authorization": f"Bearer {token or self.token}"}
        request = httpx.Request(method, self.url, headers=headers, **content)  # type: ignore[arg-type]
        return Call(method, path, expected, request.read(), dict(request.headers))

    def send(self, call: Call) -> tuple[int, bytes]:
        """Each thread keeps its own connection open."""
        if not hasattr(self._thread, "connection"):
            self._thread.connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=120)
        self._thread.connection.request(call.method, call.path, call.body, call.headers)
        response = self._thread.connection.getresponse()
        return response.status, response.read()

    def expect(self, call: Call) -> None:
        status, body = self.send(call)
        if status not in call.expected:
            raise RuntimeError(f"{call.method} {call.path} answered {status}: {body!r}")

    def gauges(self) -> dict[str, float]:
        families = text_string_to_metric_families(httpx.get(f"{self.url}/metrics", trust_env=False).text)
        return {sample.name: sample.value for family in families for sample in family.samples}


@contextmanager
def serving(folder: Path) -> Iterator[Service]:
    """`biover serve` as it comes, but for the rate limit, since one token plays every client."""
    command = [
        str(Path(sys.executable).with_name("biover")),
        "serve",
        "--create",
        "--port=0",
        "--rate=100000",
        "--json",
    ]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        try:
            assert process.stdout
            yield Service(json.loads(process.stdout.readline())["url"], Tokens(folder / "tokens"))
        finally:
            process.terminate()
