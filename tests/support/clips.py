"""Video files for tests."""

from fractions import Fraction
from pathlib import Path

import av


def write_clip(
    path,
    frames,
    fps=25,
    codec="libx264",
    *,
    crf=18,
    times=None,
    rotation=0,
    mirrored=False,
    aspect=None,
    interlaced=False,
    pixel_format="yuv420p",
    options=None,
    container=None,
):
    """Encode RGB frames of even size, in the container that the suffix names, and return the path.

    `frames` may be a generator. `times` are seconds, for a variable frame rate. `rotation` (anticlockwise),
    `mirrored`, `aspect` (of a pixel) and `interlaced` only label the stream. `options` go to the encoder, and
    `container` to the muxer.
    """
    with av.open(str(path), "w", container_options=container or {}) as file:
        stream = file.add_stream(codec, rate=fps, options=_options(codec, crf, interlaced) | (options or {}))
        stream.pix_fmt = pixel_format
        tick = Fraction(1, 1000) if times else 1 / Fraction(fps)
        stream.codec_context.time_base = tick
        if aspect:
            stream.codec_context.sample_aspect_ratio = Fraction(aspect)
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        for index, image in enumerate(frames):
            if not index:
                stream.height, stream.width = image.shape[:2]
            frame = av.VideoFrame.from_ndarray(image, format="rgb24")
            frame.pts, frame.time_base = round(times[index] / tick) if times else index, tick
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return Path(path)


def _options(codec, crf, interlaced):
    if codec == "libx264":
        fields = {"x264-params": "tff=1"} if interlaced else {}
        return {"crf": str(crf), "preset": "veryfast", "threads": "1", **fields}
    if codec == "libx265":
        return {"crf": str(crf), "preset": "ultrafast", "x265-params": "log-level=none:pools=none"}
    return {"qmin": "2", "qmax": "2"}
