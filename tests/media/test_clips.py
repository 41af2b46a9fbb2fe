import itertools
import wave
from fractions import Fraction

import av
import cv2
import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biover import Box, InputError
from biover.media import open_clip
from tests.support.clips import write_clip
from tests.support.documents import encoded, pages

CODECS = dict.fromkeys(["mp4", "mkv", "avi", "mov", "ts", "h264", "flv", "asf", "mpg"], "libx264")
CODECS |= {"hevc": "libx265", "h265.mp4": "libx265", "mpeg4.avi": "mpeg4", "mpeg2.ts": "mpeg2video"}
GROUPS = {"g": "10", "bf": "2"}
FAST_START = {"movflags": "faststart"}

_coarse = np.random.default_rng(1).integers(40, 215, (4, 6, 3), np.uint8)
SCENE = cv2.resize(_coarse, (96, 64), interpolation=cv2.INTER_LINEAR)


def numbered(count):
    """Frames with their number in binary along the top, and noise below to give each some bulk."""
    rng = np.random.default_rng(0)
    for number in range(count):
        frame = rng.integers(0, 256, (64, 96, 3), np.uint8)
        frame[:16] = np.repeat([255 * (number >> bit & 1) for bit in range(12)], 8)[:, None]
        yield frame


def number_of(frame):
    return sum(int(level > 128) << bit for bit, level in enumerate(frame.pixels()[8, 4::8, 1]))


def read(source, start=None, end=None):
    with open_clip(source, start, end) as clip:
        return list(clip), clip.lost


def first(source):
    return read(source)[0][0]


def difference(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(int) - b).mean()


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    return {
        name: write_clip(
            folder / f"clip.{name}",
            numbered(50),
            10,
            codec,
            options=GROUPS,
            container=FAST_START if name.endswith(("mp4", "mov")) else None,
        ).read_bytes()
        for name, codec in CODECS.items()
    }


@pytest.mark.parametrize("name", CODECS)
def test_every_frame_comes_once_in_order_and_outlives_the_clip(name, clips, tmp_path):
    (path := tmp_path / "дверь: 1%d.jpg").write_bytes(clips[name])
    for source in path, clips[name]:
        frames, lost = read(source)
        assert [(one.index, number_of(one)) for one in frames] == [(n, n) for n in range(50)]
        assert [one.time for one in frames] == pytest.approx(np.arange(50) / 10)
        assert lost == 0


@pytest.mark.parametrize("name", CODECS)
@pytest.mark.parametrize(("start", "end"), [(15, 32), (20, 21), (9, 12), (41, 99)])
def test_start_and_end(name, start, end, clips):
    frames, lost = read(clips[name], start / 10, end / 10)
    assert [(one.index, number_of(one)) for one in frames] == [(n, n) for n in range(start, min(end, 50))]
    assert lost == 0


@pytest.mark.parametrize("name", ["mp4", "mkv", "avi", "ts", "h264", "mpeg4.avi"])
def test_a_late_start(name, tmp_path):
    path = write_clip(tmp_path / f"long.{name}", numbered(200), 2, CODECS[name], options=GROUPS)
    frames, lost = read(path, 81.5, 90)
    assert [(one.index, number_of(one), one.time) for one in frames] == [
        (n, n, n / 2) for n in range(163, 180)
    ]
    assert lost == 0
    with pytest.raises(InputError, match="has no frame from 120 s to the end"):
        read(path, 120)


@pytest.mark.parametrize(("start", "end"), [(-1, None), (2, 1), (None, 0), (float("nan"), None)])
def test_a_senseless_span_is_refused(start, end, clips):
    with pytest.raises(InputError, match="start must be"):
        read(clips["mp4"], start, end)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_a_variable_frame_rate_is_not_damage(suffix, tmp_path):
    times = np.cumsum([0, *[0.04, 0.04, 0.5, 0.12, 3, 0.04] * 5]).tolist()
    frames, lost = read(write_clip(tmp_path / f"motion.{suffix}", numbered(31), times=times))
    assert [one.time for one in frames] == pytest.approx(times, abs=0.002)
    assert ([one.index for one in frames], lost) == (list(range(31)), 0)


def test_time_runs_on_through_joined_recordings(clips):
    frames, lost = read(clips["ts"] * 2)
    assert [one.time for one in frames] == pytest.approx(np.arange(100) / 10)
    assert lost == 0


@pytest.mark.parametrize("name", ["mp4", "mov", "mkv", "avi", "h265.mp4", "mpeg4.avi"])
def test_a_truncated_file_counts_what_its_header_promised(name, clips):
    frames, lost = read(clips[name][: len(clips[name]) * 3 // 5])
    assert 20 < len(frames) < 35
    assert len(frames) + lost == 50
    assert read(clips[name][: len(clips[name]) * 3 // 5], None, 1.5)[1] == 0


@pytest.mark.parametrize("name", ["ts", "h264", "hevc"])
def test_a_truncated_stream_gives_what_it_has(name, clips):
    frames, _ = read(clips[name][: len(clips[name]) * 3 // 5])
    assert [number_of(one) for one in frames[:20]] == list(range(20))


@pytest.mark.parametrize("name", ["mp4", "mkv", "avi", "ts"])
def test_reading_goes_on_after_damage(name, clips):
    data = bytearray(clips[name])
    data[len(data) * 4 // 10 : len(data) // 2] = bytes(len(data) // 2 - len(data) * 4 // 10)
    frames, lost = read(data)
    assert [number_of(one) for one in frames[:15] + frames[-10:]] == [*range(15), *range(40, 50)]
    assert 4 <= lost == 50 - len(frames)


def test_a_stream_that_starts_between_key_frames(clips):
    frames, lost = read(clips["ts"][len(clips["ts"]) // 10 // 188 * 188 + 77 :])
    assert [number_of(one) for one in frames] == list(range(50 - len(frames), 50))
    assert 40 <= len(frames) < len(frames) + lost < 50


@given(st.sampled_from(list(CODECS)), st.integers(0, 6000), st.binary(min_size=1, max_size=8))
def test_any_damage_gives_frames_or_an_input_error(clips, name, place, junk):
    try:
        frames, _ = read(clips[name][:place] + junk + clips[name][place + len(junk) :])
    except InputError:
        return
    assert frames[0].pixels().shape == (frames[0].height, frames[0].width, 3)


def test_what_is_no_video_is_named(tmp_path):
    with pytest.raises(InputError, match="index is cut off"):
        read(write_clip(tmp_path / "late-index.mp4", numbered(20)).read_bytes()[:20000])
    with wave.open(str(tmp_path / "sound.mp4"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    with pytest.raises(InputError, match=r"sound\.mp4 is not a picture or video"):
        read(tmp_path / "sound.mp4")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\nother.ts\n#EXT-X-ENDLIST\n"),
        ("list.mp4", "ffconcat version 1.0\nfile other.ts\n"),
    ],
)
def test_a_list_of_other_files_is_not_followed(name, text, clips, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.ts").write_bytes(clips["ts"])
    (tmp_path / name).write_text(text)
    with av.open(name) as unguarded:
        assert next(unguarded.decode(video=0))
    with pytest.raises(InputError, match="is not a picture or video"):
        read(name)
    with pytest.raises(InputError, match="no such file"):
        read("concat:other.ts|other.ts")


@pytest.mark.parametrize("part", [b"%s", b"--frame\r\nContent-Type: image/jpeg\r\n\r\n%s\r\n"])
def test_a_network_cameras_motion_jpeg_is_a_clip(part):
    stream = b"".join(part % encoded(image, "JPEG") for image in numbered(10))
    frames, lost = read(stream, start=0.08)
    assert [(frame.index, number_of(frame)) for frame in frames] == [(n, n) for n in range(2, 10)]
    assert lost == 0


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize(("turns", "mirrored"), list(itertools.product(range(4), [False, True])))
def test_rotation_metadata(suffix, turns, mirrored, tmp_path):
    stored = np.ascontiguousarray(np.rot90(SCENE[:, ::-1] if mirrored else SCENE, -turns))
    frame = first(write_clip(tmp_path / f"phone.{suffix}", [stored], rotation=90 * turns, mirrored=mirrored))
    assert (frame.width, frame.height) == (96, 64)
    assert difference(frame.pixels(), SCENE) < 3


@pytest.mark.parametrize("size", [(48, 64), (96, 32), (72, 64)])
@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_pixels_are_made_square(size, suffix, tmp_path):
    aspect = Fraction(96, size[0]) / Fraction(64, size[1])
    frame = first(write_clip(tmp_path / f"dvr.{suffix}", [cv2.resize(SCENE, size)] * 3, aspect=aspect))
    assert difference(frame.pixels(), SCENE) < 4


def test_interlacing_leaves_no_comb(tmp_path):
    fields = np.full((64, 96, 3), 30, np.uint8)
    fields[0::2, 16:40] = fields[1::2, 56:80] = 220
    frame = first(write_clip(tmp_path / "combed.ts", [fields] * 20, crf=5, interlaced=True))
    top = fields[::2].repeat(2, axis=0)
    assert difference(frame.pixels(), top) < 2
    assert difference(frame.pixels(2), top[::2, ::2]) < 2


@pytest.mark.parametrize(
    ("codec", "pixel_format"),
    [
        ("libx264", "yuv444p"),
        ("libx264", "yuv420p10le"),
        ("libx264", "yuvj420p"),
        ("mjpeg", "yuvj422p"),
        ("libx264rgb", "rgb24"),
        ("ffv1", "bgr0"),
        ("ffv1", "yuv411p"),
    ],
)
def test_pixel_formats(codec, pixel_format, tmp_path):
    path = write_clip(tmp_path / "clip.mkv", [SCENE], codec=codec, crf=5, pixel_format=pixel_format)
    assert difference(first(path).pixels(), SCENE) < 3


def test_colours_follow_the_stated_matrix(tmp_path):
    path = write_clip(tmp_path / "hd.mp4", [SCENE], options={"colorspace": "bt709"})
    with av.open(str(path)) as file:
        decoded = next(file.decode(video=0))
    assert decoded.colorspace == 1
    assert difference(first(path).pixels(), decoded.to_ndarray(format="rgb24")) < 2


@pytest.fixture(scope="module")
def awkward_frames(tmp_path_factory):
    folder, noise = tmp_path_factory.mktemp("awkward"), next(numbered(1))
    kinds = [
        {},
        {"rotation": 90},
        {"interlaced": True},
        {"aspect": "16/11", "rotation": 270, "mirrored": True},
    ]
    frames = [first(write_clip(folder / f"{n}.mp4", [noise], **kind)) for n, kind in enumerate(kinds)]
    return [*frames, first(write_clip(folder / "odd.avi", [noise[:61, :93]], codec="mpeg4")), first(noise)]


@given(st.tuples(st.floats(-30, 110), st.floats(-30, 110), st.floats(0, 90), st.floats(0, 90)))
def test_a_crop_is_a_window_of_the_pixels(awkward_frames, box):
    for frame in awkward_frames:
        crop, window = frame.crop(Box(*box)), frame.pixels()[Box(*box).window(frame.width, frame.height)]
        assert crop.shape == window.shape
        assert np.abs(crop.astype(int) - window).max(initial=0) <= 1


@pytest.mark.parametrize("shrink", [2, 3, 4, 5, 8])
@pytest.mark.parametrize("kind", [{}, {"rotation": 90}, {"aspect": 2}])
def test_shrinking_averages_blocks(shrink, kind, tmp_path):
    frame = first(write_clip(tmp_path / "clip.mp4", [SCENE], **kind))
    rows, columns = frame.height // shrink, frame.width // shrink
    blocks = frame.pixels()[: rows * shrink, : columns * shrink].reshape(rows, shrink, columns, shrink, 3)
    assert difference(frame.pixels(shrink), blocks.mean(axis=(1, 3))) < 4


def test_memory_is_flat(tmp_path):
    second = write_clip(tmp_path / "second.h264", [cv2.resize(SCENE, (640, 360))] * 25).read_bytes()
    resident = []
    with open_clip(second * 40) as clip:
        for frame in clip:
            frame.pixels(2)
            resident.append(psutil.Process().memory_info().rss)
    assert len(resident) == 1000
    assert max(resident[200:]) - resident[200] < 20 << 20  # the frames come to 276 MB


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "AVIF"])
def test_animations(kind):
    data = pages(list(numbered(6)), kind, duration=[100, 200, 100, 500, 100, 100])
    frames, lost = read(data)
    assert [(number_of(one), one.time) for one in frames] == list(enumerate([0, 0.1, 0.3, 0.4, 0.9, 1]))
    assert lost == 0
    assert [one.index for one in read(data, 0.3, 1)[0]] == [2, 3, 4]
    with pytest.raises(InputError, match="has no frame from 5 s"):
        read(data, 5)


@pytest.mark.parametrize(("kind", "missing"), [("GIF", 1), ("PNG", 3)])
def test_a_truncated_animation(kind, missing):
    data = pages(list(numbered(6)), kind)
    frames, lost = read(data[: len(data) * 7 // 12])
    assert ([number_of(one) for one in frames], lost) == ([0, 1, 2], missing)
