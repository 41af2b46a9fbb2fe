"""A live source's packets as frames."""

from collections.abc import Iterator
from contextlib import suppress
from typing import cast

import av

from biover.media.streams import Codec, Packet
from biover.media.video import MAX_FRAME_PIXELS
from biover.media.video_frames import Display, VideoFrame
from biover.types.frames import Frame

MIN_STEP_S = 0.02  # between two frames' times, however closely they arrive


class LiveDecoder:
    def __init__(self, origin: float) -> None:
        self._origin, self._time, self._count = origin, -float("inf"), 0
        self._codec: Codec | None = None
        self._context: av.VideoCodecContext | None = None

    def decode(self, packet: Packet) -> Iterator[Frame]:
        """Frames that are damaged, or that come before a key frame, are dropped."""
        if packet.codec is not self._codec:
            if not packet.keyframe:
                return
            self._codec, self._context = packet.codec, _context(packet.codec)
        decoded: list[av.VideoFrame] = []
        with suppress(av.FFmpegError):
            decoded = self._context.decode(av.Packet(packet.data)) if self._context else []
        for picture in decoded:
            if not picture.is_corrupt:
                arrival = packet.arrival - self._origin
                self._time = max(arrival, self._time + MIN_STEP_S) if arrival >= 0 else arrival
                frame = VideoFrame(
                    picture, Display.of(packet.codec.pixel_aspect, picture), self._count, self._time
                )
                frame.live, self._count = True, self._count + 1
                yield frame


def _context(codec: Codec) -> av.VideoCodecContext:
    context = cast(av.VideoCodecContext, av.CodecContext.create(codec.name, "r"))
    context.extradata, context.options = codec.extradata, {"max_pixels": str(MAX_FRAME_PIXELS)}
    context.thread_type = "SLICE"  # threads for whole frames would hold each one back
    return context
