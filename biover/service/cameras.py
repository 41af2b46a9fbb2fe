"""The cameras that the operator named at the start. A request names one, and never gives an address."""

from collections.abc import Iterable, Iterator, Mapping

from prometheus_client.metrics_core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.exceptions import HTTPException

from biover.errors import InputError, suggest
from biover.media.addresses import PIPE
from biover.media.camera import Camera
from biover.service.tokens import NAME, Grant


def named_cameras(settings: Iterable[str]) -> dict[str, Camera]:
    cameras: dict[str, Camera] = {}
    for setting in settings:
        name, _, address = setting.partition("=")
        if not NAME.fullmatch(name) or address in ("", PIPE):
            raise InputError("write a camera as NAME=URL, such as door1=rtsp://host/path")
        if name in cameras:
            raise InputError(f"two cameras are named {name!r}; rename one")
        cameras[name] = Camera(address, name)
    return cameras


def chosen_camera(
    cameras: Mapping[str, Camera], grant: Grant, name: str | None, uploads: bool
) -> Camera | None:
    if grant.camera and (uploads or name not in (None, grant.camera)):
        raise HTTPException(403, f"this token may only verify by the camera {grant.camera}")
    name = name or grant.camera
    if bool(name) == uploads:
        raise InputError("send either a probe, as a file in multipart/form-data, or the name of a camera")
    if name and name not in cameras:
        raise InputError(
            f"no camera is named {name!r}; {suggest(name, list(cameras))}", code="unknown_camera"
        )
    return cameras[name] if name else None


class CameraMetrics(Collector):
    def __init__(self, cameras: Mapping[str, Camera]) -> None:
        self._cameras = cameras

    def collect(self) -> Iterator[Metric]:
        connected = GaugeMetricFamily(
            "biover_camera_connected", "Whether it sends frames.", labels=["camera"]
        )
        reconnections = CounterMetricFamily(
            "biover_camera_reconnections", "Lost connections.", labels=["camera"]
        )
        for name, camera in self._cameras.items():
            connected.add_metric([name], camera.connected)
            reconnections.add_metric([name], camera.reconnections)
        yield from (connected, reconnections)
