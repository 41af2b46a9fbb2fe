"""One connection to a live source, as compressed packets. Nothing is decoded until a claim needs it."""

import os
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import av
import cv2

from biover.media.addresses import PIPE, local_index
from biover.media.video import MAX_FRAME_PIXELS

CONNECT_S, STALL_S = 5.0, 3.0

_OPTIONS = {
    # FFmpeg would otherwise follow a playlist to other files and hosts.
    "format_whitelist": "rtsp,sdp,rtp,mpjpeg,mjpeg,jpeg_pipe,png_pipe,image2,mpegts,h264,hevc,flv,matroska",
    "protocol_whitelist": "rtsp,rtsps,rtp,tcp,tls,http,https",
    "rtsp_transport": "tcp",  # UDP loses packets, and with them faces
    "tls_verify": "1",
    "max_pixels": str(MAX_FRAME_PIXELS),
    # Probing delays the first frame.
    "probesize": "4096",
    "analyzeduration": "1",
    "fpsprobesize": "0",
}


@dataclass(frozen=True, eq=False)
class Codec:
    """What a decoder needs. Each connection has its own."""

    name: str
    extradata: bytes | None = None
    pixel_aspect: Fraction | None = None


@dataclass(frozen=True)
class Packet:
    data: bytes
    keyframe: bool
    arrival: float  # by `time.monotonic`
    codec: Codec


def packets(address: str) -> Iterator[Packet]:
    """Until the source ends. Raises `OSError` or `av.FFmpegError`, whose words may hold the address."""
    index = local_index(address)
    return _demuxed(address) if index is None else _grabbed(index)


def _demuxed(address: str) -> Iterator[Packet]:
    source: Any = address
    if address == PIPE:
        source = SimpleNamespace(read=lambda size: os.read(sys.stdin.fileno(), size))
    timeout = None if address == PIPE else (CONNECT_S, STALL_S)
    with av.open(source, "r", options=_OPTIONS, timeout=timeout, metadata_errors="replace") as container:
        if not (container.streams.video and (stream := container.streams.video[0]).codec_context):
            raise OSError(0, "it sends no video that biover can decode")
        codec = Codec(stream.codec_context.name, stream.codec_context.extradata, stream.sample_aspect_ratio)
        for packet in container.demux(stream):
            if packet.size:
                yield Packet(bytes(packet), packet.is_keyframe, time.monotonic(), codec)


def _grabbed(index: int) -> Iterator[Packet]:
    camera, codec = cv2.VideoCapture(index), Codec("mjpeg")
    try:
        if not camera.isOpened():
            raise OSError(0, "there is no such camera, or another program has it")
        while (picture := camera.read()[1]) is not None:
            yield Packet(cv2.imencode(".jpg", picture)[1].tobytes(), True, time.monotonic(), codec)
    finally:
        camera.release()
