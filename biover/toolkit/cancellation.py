"""Stopping long work that nobody waits for any more."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from biover.errors import BioverError

_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


@contextmanager
def stoppable(stop: threading.Event) -> Iterator[None]:
    """Within this, `stop_if_asked` raises once the event is set."""
    token = _stop.set(stop)
    try:
        stop_if_asked()
        yield
    finally:
        _stop.reset(token)


def stop_if_asked() -> None:
    stop = _stop.get()
    if stop and stop.is_set():
        raise BioverError("the work was stopped", code="stopped")
