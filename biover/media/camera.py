"""A live source that is kept connected, with its last second in hand."""

import logging
import math
import queue
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Self

import av

from biover.errors import CameraError, InputError
from biover.media.addresses import PIPE, is_live, public_name
from biover.media.decoding import LiveDecoder
from biover.media.streams import CONNECT_S, Packet, packets
from biover.types.frames import Frame

BUFFER_S = 1.0  # how far back a claim may look
STALE_S = 2.0  # a camera that has sent nothing for this long is not connected
MAX_BUFFER_BYTES = 32 << 20  # past this, as with very rare key frames, a claim waits for the next one
MAX_BACKLOG = 1000  # packets that a claim may fall behind
RETRY_S, IDLE_POLL_S, BUSY_POLL_S = 0.5, 0.5, 0.05

log = logging.getLogger(__name__)


class Camera:
    """Takes an RTSP or HTTP URL, `camera:N`, or `-` for standard input. Threads may share it."""

    def __init__(self, address: str, name: str | None = None) -> None:
        if not is_live(address):
            raise InputError("a camera is an rtsp:// or http:// URL, camera:N, or - for standard input")
        self._address, public = address, public_name(address)
        self.name = name or public
        self.reconnections = 0
        self._fault = "it has sent no frame yet"
        self._buffer: list[Packet] = []
        self._newest = -math.inf
        self._claims: list[queue.Queue[Packet | None]] = []
        self._lock, self._closed, self._restart = threading.Lock(), threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="biover-camera", daemon=True)

    def __repr__(self) -> str:
        return f"Camera({self.name!r})"

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed.set()

    @property
    def connected(self) -> bool:
        return time.monotonic() - self._newest < STALE_S

    def reconnect(self) -> None:
        self._restart.set()

    def frames(self, timeout: float) -> Generator[Frame, None, None]:
        """The last second, then what arrives for `timeout` seconds. Times count from now, so may be negative.

        Raises `CameraError` if no frame comes, or if they stop coming.
        """
        start = time.monotonic()
        # A camera that is not yet connected gets the time that this takes, too.
        deadline = start + (timeout if self._thread.ident else max(timeout, CONNECT_S))
        decoder, fresh = LiveDecoder(start), False
        with self._subscription() as inbox:
            while (packet := _take(inbox, deadline)) is not None:
                for frame in decoder.decode(packet):
                    if packet.arrival >= start - BUFFER_S:
                        deadline = deadline if fresh else min(deadline, time.monotonic() + timeout)
                        fresh |= packet.arrival >= start
                        yield frame
        if not (fresh and (self.connected or self._address == PIPE)):
            raise CameraError(
                f"the camera {self.name} is unavailable: {self._fault}; check it and its address"
            )

    @contextmanager
    def _subscription(self) -> Iterator[queue.Queue[Packet | None]]:
        inbox = queue.Queue[Packet | None]()
        with self._lock:
            for packet in self._buffer if self.connected else ():
                inbox.put(packet)
            self._claims.append(inbox)
        self._start()
        try:
            yield inbox
        finally:
            with self._lock:
                self._claims.remove(inbox)

    def _start(self) -> None:
        with self._lock:
            if not self._thread.ident:
                self._thread.start()

    def _run(self) -> None:
        while not self._closed.is_set():
            count = self._read()
            if self._address == PIPE:
                self._end_claims()
                return
            if count == 1:  # a snapshot URL gives one picture a request
                self._closed.wait(BUSY_POLL_S if self._claims else IDLE_POLL_S)
                continue
            with self._lock:
                self._buffer, self._newest = [], -math.inf
            if count and not self._closed.is_set():
                self.reconnections += 1
                log.warning("reconnecting to the camera %s: %s", self.name, self._fault)
            self._closed.wait(RETRY_S)

    def _read(self) -> int:
        """Read one connection to its end, and count its packets."""
        count = 0
        self._restart.clear()
        try:
            for packet in packets(self._address):
                if self._closed.is_set() or self._restart.is_set():
                    self._fault = "its picture froze"
                    return count
                count, self._fault = count + 1, "it has stopped sending frames"
                self._keep(packet)
        except (av.FFmpegError, OSError) as error:
            # The error's own text ends in the address.
            stalled = isinstance(error, av.ExitError)
            self._fault = "it does not answer" if stalled else (error.strerror or "it failed").lower()
        return count

    def _keep(self, packet: Packet) -> None:
        with self._lock:
            self._newest = packet.arrival
            if self._buffer or packet.keyframe:
                self._buffer = _trimmed([*self._buffer, packet], packet.arrival - BUFFER_S)
            for inbox in self._claims:
                if inbox.qsize() < MAX_BACKLOG:
                    inbox.put(packet)

    def _end_claims(self) -> None:
        with self._lock:
            for inbox in self._claims:
                inbox.put(None)


def _take(inbox: queue.Queue[Packet | None], deadline: float) -> Packet | None:
    try:
        left = deadline - time.monotonic()
        return inbox.get(timeout=left) if left > 0 else None
    except queue.Empty:
        return None


def _trimmed(buffer: list[Packet], since: float) -> list[Packet]:
    """From the last key frame that is needed to decode what arrived since then."""
    needed = (index for index, packet in enumerate(buffer) if packet.keyframe and packet.arrival <= since)
    kept = buffer[max(needed, default=0) :]
    return kept if sum(len(packet.data) for packet in kept) <= MAX_BUFFER_BYTES else []
