"""Closing connections that never finish a request's head, which uvicorn would keep for ever."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol


class _Impatient(H11Protocol):
    seconds: float
    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch()

    def data_received(self, data: bytes) -> None:
        before = self.cycle
        super().data_received(data)
        if self.cycle is not before:
            self._unwatch()
        elif self.cycle is None or self.cycle.response_complete:  # a head, or the rest of a refused body
            self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        self._unwatch()
        super().connection_lost(exc)

    def _watch(self) -> None:
        self._timer = self._timer or self.loop.call_later(self.seconds, self.transport.close)

    def _unwatch(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None


def impatient(seconds: float) -> type[asyncio.Protocol]:
    """uvicorn takes a protocol as a class, so the time allowed is bound to one."""
    return type("Impatient", (_Impatient,), {"seconds": seconds})
