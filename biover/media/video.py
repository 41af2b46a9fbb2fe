"""Video files, streamed through FFmpeg."""

import heapq
import io
import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from types import SimpleNamespace
from typing import NamedTuple

import av
import simplejpeg
from av.container import InputContainer

from biover.errors import InputError
from biover.media.inputs import Input
from biover.media.packets import Packets
from biover.media.spans import Span
from biover.media.video_frames import Display, VideoFrame
from biover.toolkit.cancellation import stop_if_asked
from biover.types.frames import Frame

MAX_FRAME_PIXELS = 36_000_000  # 8K is 33 million
#: Past the free pixels, a video may have only so many for each of its bytes. A still scene at 1080p and
#: 50 kbit/s has 8,000, so this stops only a file that was made to be costly.
FREE_PIXELS, MAX_PIXELS_A_BYTE = 3_000_000_000, 50_000

_LONGEST_GAP = 100_000  # frames; a longer one is a damaged timestamp
_Filled = tuple[float, av.VideoFrame | None]

_LIMITS = {"max_pixels": str(MAX_FRAME_PIXELS)}
# FFmpeg would otherwise follow a playlist or a concat list to other files and hosts.
_CONFINED = {
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,h264,hevc,asf,flv,live_flv,dhav,hxvs,mjpeg,mpjpeg",
    "protocol_whitelist": "none",
}


@contextmanager
def open_video(opened: Input, span: Span) -> Iterator["Video"]:
    # Without its name, the file is known by content alone.
    file = SimpleNamespace(read=opened.file.read, seek=opened.file.seek, tell=opened.file.tell)
    file.seek(0)
    layout = "mjpeg" if opened.kind == "JPEG" else None
    try:
        container = av.open(file, "r", layout, options=_CONFINED | _LIMITS, metadata_errors="replace")
    except (av.FFmpegError, OSError, ValueError):
        raise _unreadable(opened) from None
    with container:
        yield Video(opened, container, span)


def like_jpegs(data: bytes, count: int) -> bool:
    """Whether FFmpeg's demuxer finds that many JPEGs of the first one's size, end to end."""
    sizes = []
    with (
        suppress(av.FFmpegError, ValueError),
        av.open(io.BytesIO(data), "r", "mjpeg", options=_LIMITS) as stream,
    ):
        for packet in itertools.islice(stream.demux(), 4 * count):
            with suppress(ValueError):
                picture = bytes(packet)
                sizes.append(simplejpeg.decode_jpeg_header(picture[picture.index(b"\xff\xd8") :])[:2])
    return bool(sizes) and sizes.count(sizes[0]) >= count


def _unreadable(opened: Input) -> InputError:
    opened.file.seek(4)
    if opened.file.read(4) == b"ftyp":
        return InputError(
            f"{opened.name} is an MP4 or MOV file whose index is cut off or damaged; export it again"
        )
    return InputError(f"{opened.name} is not a picture or video that biover reads; export it as JPEG or MP4")


def _main_stream(opened: Input, container: InputContainer) -> av.VideoStream:
    cover = av.stream.Disposition.attached_pic
    streams = [
        candidate
        for candidate in container.streams.video
        if candidate.codec_context and not candidate.disposition & cover
    ]
    if not streams:
        raise InputError(f"{opened.name} holds no video that biover can decode; export it as H.264")
    stream = max(streams, key=lambda candidate: candidate.width * candidate.height)
    opened.limit_pixels(stream.width, stream.height, MAX_FRAME_PIXELS)
    stream.codec_context.options = dict(_LIMITS)
    stream.thread_type = "AUTO"
    return stream


class _Slot(NamedTuple):
    """The place of a packet that the decoder has yet to answer."""

    microseconds: int
    half: bool  # one field, as broadcast streams send them


class Video:
    """Each packet takes a slot in time. A slot that no sound frame fills is a frame lost."""

    def __init__(self, opened: Input, container: InputContainer, span: Span) -> None:
        self._opened, self._span = opened, span
        self._stream = _main_stream(opened, container)
        self._packets = Packets(container, self._stream, span)
        self._slots: list[_Slot] = []  # a heap
        self._first_aspect = self._stream.codec_context.sample_aspect_ratio
        self._pixels = 0
        self.lost = 0

    def __iter__(self) -> Iterator[Frame]:
        display, first = None, None
        with self._opened.decoding():
            for count, (time, frame) in enumerate(self._with_gaps(self._filled_slots())):
                first = self._packets.frames_before(time) if first is None else first
                if self._span.over(time):
                    break
                if not self._span.begun(time):
                    continue
                if frame is None or frame.is_corrupt:
                    self.lost += 1
                else:
                    if display is None or frame.key_frame:  # the decoder reads a new aspect some frames early
                        display = (display or Display.of(None, frame)).with_aspect(self._pixel_aspect())
                    yield VideoFrame(frame, display, first + count, time)
        self.lost += self._packets.cut_off
        if display is None:
            raise self._span.empty(self._opened.name, self.lost)

    def _pixel_aspect(self) -> Fraction | None:
        """The container's word counts until the stream itself changes its aspect."""
        coded = self._stream.codec_context.sample_aspect_ratio
        return self._stream.sample_aspect_ratio if coded == self._first_aspect else coded

    def _count(self, frame: av.VideoFrame) -> None:
        self._pixels += frame.width * frame.height
        if self._pixels > FREE_PIXELS + MAX_PIXELS_A_BYTE * self._opened.size:
            self._opened.limit(math.inf, MAX_PIXELS_A_BYTE, "pixels for each of its bytes")

    def _with_gaps(self, slots: Iterator[_Filled]) -> Iterator[_Filled]:
        """Add the slots of packets that damage has swallowed."""
        last, period = None, self._packets.period
        for time, frame in slots:
            gap = 0 if last is None else round((time - last) / period)
            if 1 < gap <= _LONGEST_GAP and self._packets.broken_between(time - gap * period, time):
                yield from ((time - step * period, None) for step in range(gap - 1, 0, -1))
            yield time, frame
            last = time

    def _filled_slots(self) -> Iterator[_Filled]:
        for frame in self._decoded():
            self._count(frame)
            # Where times come in decoding order, only a key frame proves that earlier slots stay empty.
            settled = frame.pts is not None and (self._packets.shown_in_order or frame.key_frame)
            while settled and len(self._slots) > 1 and self._slots[0].microseconds < (frame.pts or 0):
                yield heapq.heappop(self._slots).microseconds / 1e6, None
            if self._slots:
                slot = heapq.heappop(self._slots)
                if slot.half and frame.interlaced_frame and self._slots:
                    heapq.heappop(self._slots)
                yield slot.microseconds / 1e6, frame
        yield from ((slot.microseconds / 1e6, None) for slot in sorted(self._slots))

    def _decoded(self) -> Iterator[av.VideoFrame]:
        decoder, packets = self._stream.codec_context, self._packets
        for timed in packets:
            stop_if_asked()
            packet = timed.packet
            packet.pts = round(timed.time * 1e6)  # the decoder hands it on to the frame
            if not packet.is_discard:
                brief = 0 < (packet.duration or 0) * packet.time_base < 0.75 * packets.period
                heapq.heappush(self._slots, _Slot(packet.pts, brief and not packets.indexed))
            with suppress(av.FFmpegError):
                yield from decoder.decode(packet)
        with suppress(av.FFmpegError):
            yield from decoder.decode(None)
