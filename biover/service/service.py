"""What the routes share. Work goes to a worker thread, so that the event loop can always refuse."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

from biover.errors import BioverError
from biover.gallery import Gallery
from biover.media.camera import Camera
from biover.service.limits import Limits
from biover.service.monitor import Metrics
from biover.service.responses import VerdictResponse
from biover.toolkit.cancellation import stoppable

Result = TypeVar("Result")

POLL_S = 0.2  # between looks at whether the client is still there
PURGE_EVERY_S = 3600

log = logging.getLogger("biover.service")


@dataclass(frozen=True)
class Service:
    gallery: Gallery
    workers: Executor
    metrics: Metrics
    cameras: Mapping[str, Camera]
    limits: Limits

    async def purge_for_ever(self, grace: timedelta) -> None:
        while True:
            try:
                if erased := await asyncio.to_thread(self.gallery.purge, grace):
                    log.info("erased %d expired enrolments", len(erased))
            except BioverError as error:
                log.error("could not erase expired enrolments: %s", error.code)
            await asyncio.sleep(PURGE_EVERY_S)


@dataclass(frozen=True)
class Call:
    """One request to the service."""

    service: Service
    request: Request

    @property
    def gallery(self) -> Gallery:
        return self.service.gallery

    async def run(self, job: Callable[..., Result], *arguments: object) -> Result:
        """The job is stopped when the client has gone, or at the time limit."""
        stop, seconds = threading.Event(), self.service.limits.seconds
        deadline = time.monotonic() + seconds

        def work() -> Result:
            with stoppable(stop):
                return job(*arguments)

        future = asyncio.wrap_future(self.service.workers.submit(work))
        # Even a stopped job is waited for, since it reads files that close with the request.
        while not (await asyncio.wait([future], timeout=POLL_S))[0]:
            if time.monotonic() > deadline or await self.request.is_disconnected():
                stop.set()
        if stop.is_set() and future.exception():
            raise HTTPException(504, f"the request is past its limit of {seconds:g} s; send a shorter clip")
        return future.result()

    async def verdict(self, job: Callable[..., VerdictResponse], *arguments: object) -> VerdictResponse:
        answer = await self.run(job, self.gallery, *arguments)
        self.service.metrics.verdicts.labels(answer.outcome.value).inc()
        return answer
