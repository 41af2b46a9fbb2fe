"""Cameras on the loopback interface: a real RTSP server, and Motion JPEG and snapshots over HTTP."""

import base64
import contextlib
import http.server
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from tests.support.scenes import scene

SIZE, FPS = (320, 240), 25
USER, PASSWORD = "admin", "s3cret"
MEDIAMTX = shutil.which(
    "mediamtx", path=f"{Path(__file__).parents[2] / '.tools/bin'}{os.pathsep}{os.environ['PATH']}"
)


class View:
    """What a camera sees. Set `people` as for `scene`, or `frozen`, or `stalled`, at any time."""

    def __init__(self, *people, size=SIZE):
        self.people, self.size, self.frozen, self.stalled = people, size, False, False

    def frame(self, index):
        still, index = scene(self.size, self.people), 0 if self.frozen else index
        sway = np.array([[1, 0, 3 * np.sin(index / 3)], [0, 1, 2 * np.cos(index / 3)]])
        return cv2.warpAffine(still, sway, self.size, borderMode=cv2.BORDER_REPLICATE)

    def frames(self, stop):
        """In real time."""
        index = 0
        while not stop.wait(1 / FPS):
            if not self.stalled:
                yield self.frame(index := index + 1)


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def rtsp_server():
    """Gives the URL under which any path can be published and read."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = f"""
rtspAddress: 127.0.0.1:{port}
rtspTransports: [tcp]
logLevel: error
authInternalUsers: [{{user: {USER}, pass: {PASSWORD}, permissions: [{{action: publish}}, {{action: read}}]}}]
paths: {{all_others: }}
""" + "".join(f"{protocol}: false\n" for protocol in ("rtmp", "hls", "webrtc", "srt"))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mediamtx.yml").write_text(config)
        with subprocess.Popen([MEDIAMTX, "mediamtx.yml"], cwd=folder, stdout=subprocess.DEVNULL) as server:
            try:
                wait_for(lambda: _listening(port))
                yield f"rtsp://{USER}:{PASSWORD}@127.0.0.1:{port}"
            finally:
                server.terminate()


def encode(file, frames, size):
    stream = file.add_stream(
        "libx264", rate=FPS, options={"preset": "ultrafast", "tune": "zerolatency", "g": "25"}
    )
    stream.width, stream.height = size
    for index, image in enumerate(frames):
        frame = av.VideoFrame.from_ndarray(image, format="rgb24")
        frame.pts, frame.time_base = index, Fraction(1, FPS)
        file.mux(stream.encode(frame))


@contextlib.contextmanager
def publishing(url, view):
    stop = threading.Event()

    def publish():
        with (
            contextlib.suppress(av.FFmpegError),
            av.open(url, "w", "rtsp", options={"rtsp_transport": "tcp"}) as file,
        ):
            encode(file, view.frames(stop), view.size)

    thread = threading.Thread(target=publish)
    thread.start()
    try:
        yield url
    finally:
        stop.set()
        thread.join()


def jpeg(image):
    return cv2.imencode(".jpg", image[..., ::-1])[1].tobytes()


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        view, credentials = self.server.view, base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        if self.headers["Authorization"] != f"Basic {credentials}":
            self.answer(401, {"WWW-Authenticate": 'Basic realm="camera"', "Content-Length": 0})
        elif self.path.startswith("/snapshot"):
            picture = jpeg(view.frame(time.monotonic() * FPS))
            self.answer(200, {"Content-Type": "image/jpeg", "Content-Length": len(picture)})
            self.wfile.write(picture)
        else:
            self.answer(200, {"Content-Type": "multipart/x-mixed-replace; boundary=frame"})
            with contextlib.suppress(OSError):
                for picture in map(jpeg, view.frames(self.server.stop)):
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(picture)}\r\n\r\n"
                    self.wfile.write(head.encode() + picture + b"\r\n")

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def http_camera(view):
    """Gives the URL under which /stream and /snapshot are."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.view, server.stop = view, threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield f"http://{USER}:{PASSWORD}@127.0.0.1:{server.server_port}"
        finally:
            server.stop.set()
            server.shutdown()
