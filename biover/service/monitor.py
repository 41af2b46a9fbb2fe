"""The log and the Prometheus metrics. Both know a request by its route's pattern, so neither holds an id."""

import logging
import time
from http import HTTPMethod

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from biover.service.failures import failure, log_place

log = logging.getLogger("biover.service")

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("biover_requests", "Answers.", ["route", "status"], registry=registry)
        self.seconds = Histogram("biover_request_seconds", "Time to answer.", ["route"], registry=registry)
        self.open = Gauge("biover_requests_open", "Requests that await an answer.", registry=registry)
        self.verdicts = Counter("biover_verdicts", "Verdicts given.", ["outcome"], registry=registry)


class Monitor:
    """The outermost ASGI middleware: it sees every answer, and every crash."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self.app, self.metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        start, status = time.perf_counter(), 0

        async def note(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            with self.metrics.open.track_inprogress():
                await self.app(scope, receive, note)
        except Exception as error:
            log_place(error)
            if not status:
                await failure(500, "the service failed; its log says where")(scope, receive, note)
        self._record(scope, status, time.perf_counter() - start)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
        route = f"{method} {getattr(scope.get('route'), 'path_format', '-')}"
        self.metrics.requests.labels(route, status).inc()
        self.metrics.seconds.labels(route).observe(seconds)
        caller = scope["biover.grant"].name if "biover.grant" in scope else None
        level = logging.INFO if caller or status >= 400 else logging.DEBUG
        log.log(level, "%s %d %.0f ms, token %s", route, status, seconds * 1000, caller or "-")
