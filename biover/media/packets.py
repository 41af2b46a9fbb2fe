"""A video stream's packets, on one clock that starts at zero and never jumps back."""

import itertools
import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias, cast

import av
from av.container import InputContainer

from biover.media.spans import Span

Packet: TypeAlias = "av.Packet[av.VideoStream]"

_INDEXED = ("mov", "matroska", "avi")
_SEEK_FROM = 60.0  # seconds; anything nearer is reached by counting packets, which keeps frame numbers exact
_REORDER = 16  # frames; the most by which decoding order can differ from showing order
_LONGEST_GROUP = 1000  # packets held while waiting to learn whether their key frame is needed
_OVERHEAD = 1024  # bytes of a container's own between two packets


@dataclass(frozen=True)
class Timed:
    packet: Packet
    time: float


class Packets:
    """Yields the packets from the last key frame before the span, and notes where the file is broken."""

    def __init__(self, container: InputContainer, stream: av.VideoStream, span: Span) -> None:
        self._container, self._stream, self._span = container, stream, span
        self._format = container.format.name.partition(",")[0]
        rate = stream.average_rate if self._format == "mov" else stream.guessed_rate
        self.period = 1 / float(rate or 25)
        self.indexed = self._format in _INDEXED
        #: False where the container gives times in decoding order only.
        self.shown_in_order = self._format not in ("avi", "asf", "mpeg", "h264", "hevc") or (
            stream.codec_context.name not in ("h264", "hevc")
        )
        self._seeks = self.indexed and span.start >= _SEEK_FROM
        self._skipped = 0
        self.cut_off = 0  # frames of the span that the header promises, past the end of the file
        self._breaks: deque[float] = deque(maxlen=256)
        self._tick = float(stream.time_base or 0)
        self._decoded: int | None = None  # the latest packet's decoding time
        self._origin: float | None = None
        self._next = 0.0  # when the latest frame so far ends
        self._reach = 0.0  # the same for every stream, on the file's own clock

    def __iter__(self) -> Iterator[Timed]:
        packets, group = self._timed(), list[Timed]()
        for timed in packets:
            if timed.packet.is_keyframe and timed.time <= self._span.start and group:
                self._skipped += sum(not earlier.packet.is_discard for earlier in group)
                group.clear()
            group.append(timed)
            if self._span.begun(timed.time) or len(group) > _LONGEST_GROUP:
                break
        return itertools.chain(group, packets)

    def frames_before(self, time: float) -> int:
        """How many frames precede the first one yielded, which shows at `time`."""
        return round(time / self.period) if self._seeks else self._skipped

    def broken_between(self, start: float, end: float) -> bool:
        """Whether a pause is damage. Otherwise it is a variable frame rate."""
        slack = _REORDER / 2 * self.period
        return any(start - slack <= time <= end + slack for time in self._breaks)

    def _timed(self) -> Iterator[Timed]:
        packets = self._own()
        if self._seeks:
            packets = self._after_seeking(packets)
        for packet in packets:
            yield Timed(packet, self._time(packet))
        self.cut_off = self._cut_off()

    def _after_seeking(self, packets: Iterator[Packet]) -> Iterator[Packet]:
        for first in itertools.islice(packets, 1):
            self._time(first)
            early = (self._origin or 0) + self._span.start - _REORDER * self.period
            with suppress(av.FFmpegError):  # without an index, counting packets still gets there
                self._container.seek(int(early / self._tick), stream=self._stream)
        return packets

    def _own(self) -> Iterator[Packet]:
        """This stream's packets. Those of the others show how far the file goes, and what was passed over."""
        read_to, broken = math.inf, False
        with suppress(av.FFmpegError):
            for packet in filter(lambda packet: packet.size, self._container.demux()):
                if packet.pos is not None and self._format != "mov":
                    broken |= packet.is_corrupt or packet.pos > read_to + _OVERHEAD
                    read_to = packet.pos + packet.size * 1.1
                if packet.pts is not None:
                    ticks = packet.pts + (packet.duration or 0)
                    self._reach = max(self._reach, ticks * float(packet.time_base))
                if packet.stream_index == self._stream.index:
                    if broken:
                        self._breaks.append(self._next)
                    broken = False
                    yield cast(Packet, packet)

    def _time(self, packet: Packet) -> float:
        stamp = packet.pts if self.shown_in_order else packet.dts
        time = self._next
        if stamp is not None:
            if self._origin is None:
                edited = self._stream.start_time if self._format == "mov" else None
                self._origin = (stamp if edited is None else edited) * self._tick - time
            time = stamp * self._tick - self._origin
            if not self.indexed and self._restarts(packet, time):
                self._origin, time = self._origin + time - self._next, self._next
        self._next = max(self._next, time + ((packet.duration or 0) * self._tick or self.period))
        return time

    def _restarts(self, packet: Packet, time: float) -> bool:
        """Whether another recording begins here. Frames are shown out of order, but never decoded so."""
        previous, self._decoded = self._decoded, packet.dts
        if packet.is_keyframe and previous is not None and packet.dts is not None and packet.dts <= previous:
            return True
        return time < self._next - 1 - _REORDER * self.period

    def _cut_off(self) -> int:
        if self._format == "mov":
            return self._indexed_past_the_end()
        if self._format == "avi":
            absent = self._stream.frames * self._tick - self._next
        elif self._format == "matroska":
            absent = (self._container.duration or 0) / av.time_base - self._reach
        else:
            return 0  # a bare stream does not say how long it was
        if absent < 1.5 * self.period:
            return 0
        self._breaks.append(self._next)
        wanted = min(self._next + absent, self._span.end) - max(self._next, self._span.start)
        return max(round(wanted / self.period), 0)

    def _indexed_past_the_end(self) -> int:
        entries, size = self._stream.index_entries, self._container.size or 0
        if not len(entries) or entries[-1].pos < size:
            return 0
        times = (
            (entry.timestamp - entries[0].timestamp) * self._tick for entry in entries if entry.pos >= size
        )
        return sum(map(self._span.holds, times))
