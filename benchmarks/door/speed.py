"""How soon a live claim is answered, and what cameras cost while they wait."""

import contextlib
import multiprocessing
import statistics
import time
from collections.abc import Iterator
from fractions import Fraction
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import psutil

from benchmarks.reporting import print_rows
from biover import Camera, System, Template
from tests.support.cameras import FPS, View, rtsp_server, wait_for
from tests.support.clips import write_clip
from tests.support.people import passport

SIZE, CAMERAS = (1920, 1080), 16
EMPTY, SHOWN = 3 * FPS, FPS  # frames in each loop: of an empty door, then of the holder
CLAIMS, RECONNECTIONS = 1000, 100


def _record(path: Path, size: tuple[int, int], empty: int) -> Path:
    """Encoded beforehand, at about 4 Mbit/s for 1080p, so that the camera costs this machine little."""
    rng, views = (
        np.random.default_rng(0),
        (View(size=size), View((0, size[0] // 2, size[1] // 2, 56), size=size)),
    )
    grain = rng.integers(0, 12, (4, *size[::-1], 1), np.uint8)
    frames = (
        views[index >= empty].frame(index) // 2 + 60 + grain[index % 4] for index in range(empty + SHOWN)
    )
    rate = str(2 * size[0] * size[1])
    options = {"tune": "zerolatency", "g": str(FPS), "maxrate": rate, "bufsize": rate}
    return write_clip(path, frames, fps=FPS, options=options)


def _publish(url: str, clip: Path, first_shown: int, shown_at: "Synchronized[float]") -> None:
    with av.open(clip) as source, av.open(url, "w", "rtsp", options={"rtsp_transport": "tcp"}) as sink:
        stream = sink.add_stream_from_template(source.streams.video[0])
        recorded = [(bytes(packet), packet.is_keyframe) for packet in source.demux() if packet.size]
        start, index = time.monotonic(), 0
        while True:
            time.sleep(max(start + index / FPS - time.monotonic(), 0))
            data, keyframe = recorded[index % len(recorded)]
            packet = av.Packet(data)
            packet.stream, packet.is_keyframe = stream, keyframe
            packet.pts, packet.dts, packet.time_base = index, index, Fraction(1, FPS)
            if index % len(recorded) == first_shown:
                shown_at.value = time.monotonic()
            sink.mux(packet)
            index += 1


@contextlib.contextmanager
def _camera(size: tuple[int, int], empty: int) -> Iterator[tuple[str, "Synchronized[float]"]]:
    """A URL, and when the holder last came into its view."""
    context = multiprocessing.get_context("spawn")
    shown_at = context.Value("d", 0.0)
    with rtsp_server() as base, TemporaryDirectory() as folder:
        clip, url = _record(Path(folder, "door.mp4"), size, empty), f"{base}/door"
        publisher = context.Process(target=_publish, args=(url, clip, empty, shown_at), daemon=True)
        publisher.start()
        try:
            yield url, shown_at
        finally:
            publisher.terminate()


def _latencies(system: System, template: Template, url: str, shown_at: "Synchronized[float]") -> list[float]:
    delays = []
    with Camera(url) as camera:
        system.verify(template, camera, timeout=20)
        for trial in range(12):
            # Claim once the holder has left the buffer, at a new phase of the sweeps each time.
            time.sleep(max(shown_at.value + 2.2 + trial / 120 - time.monotonic(), 0))
            matched = system.verify(template, camera)
            delays.append(1000 * (time.monotonic() - shown_at.value) if matched else float("inf"))
    return delays


def _idle_share(url: str) -> float:
    with contextlib.ExitStack() as stack:
        cameras = [stack.enter_context(Camera(url)) for _ in range(CAMERAS)]
        wait_for(lambda: all(camera.connected for camera in cameras))
        before = time.process_time()
        time.sleep(10)
        return (time.process_time() - before) / 10


def _memory(system: System, template: Template, url: str) -> list[str]:
    sizes = []
    with Camera(url) as camera:
        for number in range(1, CLAIMS + 1):
            if not system.verify(template, camera, timeout=20):
                raise RuntimeError("the holder did not match")
            if number % (CLAIMS // RECONNECTIONS) == 0:
                wanted = camera.reconnections + 1
                camera.reconnect()
                wait_for(lambda wanted=wanted: camera.reconnections >= wanted)
            if number % (CLAIMS // 5) == 0:
                sizes.append(f"{psutil.Process().memory_info().rss / 1e6:.0f}")
    return sizes


def run(system: System) -> None:
    template = system.enrol(passport(0))
    with _camera(SIZE, EMPTY) as (url, shown_at):
        delays, idle = _latencies(system, template, url, shown_at), _idle_share(url)
    with _camera((640, 360), 0) as (url, _):
        sizes = _memory(system, template, url)
    rows = [
        ["Measure", "Result"],
        [
            "From the holder's first frame to the match: median, worst",
            f"{statistics.median(delays):.0f}, {max(delays):.0f} ms",
        ],
        [f"{CAMERAS} idle cameras", f"{idle:.0%} of one core"],
        [f"MB after each fifth of {CLAIMS:,} claims and {RECONNECTIONS} reconnections", " ".join(sizes)],
    ]
    print_rows("Live cameras", rows)
