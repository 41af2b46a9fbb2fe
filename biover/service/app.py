"""The ASGI application, and the server around it."""

import asyncio
import logging
import mimetypes
import socket
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path

import prometheus_client
import uvicorn
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import FileResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles

from biover.errors import BioverError, InputError
from biover.gallery import Gallery
from biover.media.camera import Camera
from biover.service import composite, openapi, operations, routes
from biover.service.cameras import CameraMetrics
from biover.service.connections import impatient
from biover.service.failures import handle_failures
from biover.service.gate import Gate
from biover.service.limits import Limits
from biover.service.monitor import Metrics, Monitor
from biover.service.raw_uploads import RawUploads
from biover.service.responses import Readiness
from biover.service.service import Service
from biover.service.tokens import Tokens
from biover.storage.files import cause

PAGE = Path(__file__).with_name("page")
_PAGE_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}
public = APIRouter()


@public.get("/health")
async def health() -> dict[str, str]:
    """Answers while the process lives, however busy it is."""
    return {"status": "ok"}


@public.get("/ready", responses={503: {"model": Readiness, "description": "The gallery can't be read."}})
async def ready(request: Request, response: Response) -> Readiness:
    """Whether claims can be answered. With a camera down it is degraded, since the rest still work."""
    service = request.app.state.service
    cameras = {name: camera.connected for name, camera in service.cameras.items()}
    try:
        await asyncio.to_thread(service.gallery.check)
    except BioverError:
        response.status_code = 503
        return Readiness(status="unavailable", cameras=cameras)
    return Readiness(status="ready" if all(cameras.values()) else "degraded", cameras=cameras)


@public.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request) -> Response:
    """Prometheus metrics."""
    text = prometheus_client.generate_latest(request.app.state.service.metrics.registry)
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")


@public.get("/", include_in_schema=False)
async def page() -> FileResponse:
    return FileResponse(PAGE / "index.html")


def create_app(
    gallery: Gallery,
    tokens: Tokens,
    limits: Limits,
    cameras: Mapping[str, Camera] | None = None,
    purge_after: timedelta | None = None,
) -> FastAPI:
    operations.warm_up(gallery.system)
    service = Service(gallery, ThreadPoolExecutor(limits.workers, "biover"), Metrics(), cameras or {}, limits)
    service.metrics.registry.register(CameraMetrics(service.cameras))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with ExitStack() as connected:
            for camera in service.cameras.values():
                connected.enter_context(camera)
            if purge_after is not None:
                connected.callback(asyncio.create_task(service.purge_for_ever(purge_after)).cancel)
            yield
            await asyncio.to_thread(service.workers.shutdown)

    app = FastAPI(
        title="biover",
        version=version("biover"),
        lifespan=lifespan,
        docs_url=None,  # both viewers load from a CDN
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"exclude": lambda _: True},  # its spans would hold ids
    )
    app.state.service = service
    app.include_router(routes.router)
    app.include_router(composite.router)
    app.include_router(public)
    # Windows takes these from its registry, where other programs change them.
    for suffix, kind in _PAGE_TYPES.items():
        mimetypes.add_type(kind, suffix)
    app.mount("/page", StaticFiles(directory=PAGE))
    handle_failures(app)
    app.add_middleware(RawUploads)
    app.add_middleware(Gate, tokens, limits)
    app.add_middleware(Monitor, service.metrics)
    openapi.complete(app.openapi())
    composite.complete_openapi(app.openapi())
    return app


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        problem = cause(error).partition(" (")[0]  # Python adds the address in brackets
        raise InputError(
            f"cannot listen on {host}:{port}: {problem}; choose another --port or --host"
        ) from None
    # Otherwise an answer's body waits 40 ms for the acknowledgement of its head. Connections inherit this.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def server(app: FastAPI) -> uvicorn.Server:
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it quotes bytes of a damaged upload
    # uvicorn's access log holds paths, and so ids. `Monitor` writes one that does not.
    # An idle connection outlasts a proxy's usual minute, so that the proxy never sends into a closing one.
    protocol = impatient(app.state.service.limits.head_seconds)
    config = uvicorn.Config(
        app, http=protocol, access_log=False, log_config=None, ws="none", timeout_keep_alive=75
    )
    return uvicorn.Server(config)
