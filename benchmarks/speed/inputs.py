"""The files that are timed. Each is made once, from London's and CFP's test people."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

import biover
from benchmarks import trials
from benchmarks.data import DATA, rows, write_list
from biover.media import open_clip
from biover.media.lists import read_samples
from biover.simulation.cctv import simulate_probe
from tests.support import documents
from tests.support.clips import write_clip

ROOM = DATA / "videos/one-by-one-person-detection.mp4"  # its first frame shows nobody
FACE = 48  # px, forehead to chin
FPS = 25


@functools.cache
def frontals(expression: str) -> list[Path]:
    index = rows("london", "test")
    return sorted(Path(row["path"]) for row in index if (row["expression"], row["yaw"]) == (expression, "0"))


@dataclass(frozen=True)
class Inputs:
    """People count from 0. `scale` multiplies a picture's pixels, or a clip's length."""

    folder: Path

    def passport(self, person: int, scale: int = 1) -> Path:
        return self._jpeg(f"passport-{person}-{scale}", lambda: _enlarged(_passport(person), scale))

    def scan(self, scale: int = 1) -> Path:
        """A passport's data page on A4, at 200 dpi."""
        dpi = round(200 * math.sqrt(scale))
        return self._jpeg(
            f"scan-{scale}", lambda: documents.on_a4(documents.data_page(_passport(0), dpi), dpi)
        )

    def dg2(self, scale: int = 1) -> Path:
        def write(path: Path) -> None:
            picture = documents.encoded(_enlarged(_passport(0), scale), "JPEG2000", quality_layers=[35])
            path.write_bytes(documents.dg2(documents.iso_19794(picture)))

        return self._once(f"chip-{scale}.dg2", write)

    def crop(self, person: int, take: int = 0) -> Path:
        """A simulated CCTV crop of a 56 px face."""

        def write(path: Path) -> None:
            rng = np.random.default_rng([person, take])
            path.write_bytes(simulate_probe(_smiling(person), trials.LONDON_FACE_HEIGHT, 56, rng))

        return self._once(f"crop-{person}-{take}.jpg", write)

    def photo(self, person: int, scale: int = 1) -> Path:
        return self._jpeg(f"photo-{person}-{scale}", lambda: _enlarged(_smiling(person), scale))

    def frame(self, person: int, height: int, take: int = 0) -> Path:
        """A 16:9 room, with the face somewhere in it."""

        def draw() -> biover.Image:
            rng = np.random.default_rng([person, take])
            return _pasted(_room(height, rng), _smiling(person), FACE, *rng.uniform(0.1, 0.8, 2))

        return self._jpeg(f"frame-{person}-{height}-{take}", draw)

    def clip(self, person: int, frames: int, scale: int = 1) -> Path:
        """1080p H.264, in which the face crosses the room and grows from 40 to 80 px, `scale` times over."""
        once = self._once(
            f"clip-{person}-{frames}-1.mp4", lambda path: write_clip(path, _walk(person, frames), FPS, crf=20)
        )
        return self._once(f"clip-{person}-{frames}-{scale}.mp4", lambda path: _repeat(once, path, scale))

    def trials(self, people: int, images: int) -> Path:
        """A CFP reference for each person, and probes clean and at 56, 36 and 24 px, frontal ones first."""

        def write(path: Path) -> None:
            probes = math.ceil((images / people - 1) / 8)
            samples = read_samples(trials.cfp(self.folder, "test", probes=probes))
            subjects = sorted({sample.subject for sample in samples})[:people]
            entries = [
                {"path": sample.path, "subject": subject, "role": sample.labels["role"]}
                for subject in subjects
                for sample in itertools.islice(
                    (one for one in samples if one.subject == subject), images // people
                )
            ]
            write_list(path, entries)

        return self._once(f"trials-{people}-{images}.csv", write)

    def studio(self, people: int) -> Path:
        """Four London photos a person, at two yaws. What is trained on them is thrown away."""
        index = [row for row in rows("london") if row["yaw"] in ("0", "40")]
        subjects = sorted({row["subject"] for row in index})[:people]
        columns = ("path", "subject", "yaw", "expression")
        entries = [{name: row[name] for name in columns} for row in index if row["subject"] in subjects]
        return self._once(f"studio-{people}.csv", lambda path: write_list(path, entries))

    def config(self) -> Path:
        """`wong2009` with the one view that `studio` can teach."""
        text = "extends: wong2009\naugment: [{use: pose_regression, yaws: [40]}]\nextract: {components: 20}\n"
        return self._once("one-view.yaml", lambda path: path.write_text(text))

    def roster(self, people: int) -> Path:
        """A list of passport photos, each under its own id."""
        photos = itertools.islice(itertools.cycle(frontals("neutral")), people)
        entries = [{"path": photo, "subject": f"new {number}"} for number, photo in enumerate(photos)]
        return self._once(f"roster-{people}.csv", lambda path: write_list(path, entries))

    def _jpeg(self, name: str, draw: Callable[[], biover.Image]) -> Path:
        return self._once(
            f"{name}.jpg", lambda path: path.write_bytes(documents.encoded(draw(), "JPEG", quality=90))
        )

    def _once(self, name: str, write: Callable[[Path], object]) -> Path:
        if not (path := self.folder / "speed" / name).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write(draft := path.with_name(f"draft-{name}"))
            draft.replace(path)
        return path


def _passport(person: int) -> biover.Image:
    """35 by 45 mm at 300 dpi."""
    return biover.read_image(frontals("neutral")[person])[70:601, 131:544]


def _smiling(person: int) -> biover.Image:
    return biover.read_image(frontals("smiling")[person])


def _enlarged(image: biover.Image, scale: int) -> biover.Image:
    side = math.sqrt(scale)
    return np.asarray(cv2.resize(image, None, fx=side, fy=side, interpolation=cv2.INTER_CUBIC), np.uint8)


def _room(height: int, rng: np.random.Generator) -> biover.Image:
    """With a sensor's noise, without which an enlarged picture would decode too quickly."""
    with open_clip(ROOM) as clip:
        room = cv2.resize(
            next(iter(clip)).pixels(), (height * 16 // 9, height), interpolation=cv2.INTER_CUBIC
        )
    noise = rng.integers(-4, 5, (*room.shape[:2], 1), np.int16)
    return (room + noise).clip(0, 255).astype(np.uint8)


def _pasted(room: biover.Image, photo: biover.Image, face: float, x: float, y: float) -> biover.Image:
    """`x` and `y` are shares of the room's width and height. The photo's edge fades into the room."""
    side = round(len(photo) * face / trials.LONDON_FACE_HEIGHT)
    patch = cv2.resize(photo, (side, side), interpolation=cv2.INTER_AREA)
    across = np.linspace(-1, 1, side)
    opacity = (5 * (1 - np.hypot(across[:, None], 1.4 * across))).clip(0, 1)[..., None]
    scene = room.copy()
    place = scene[round(y * room.shape[0]) :, round(x * room.shape[1]) :][:side, :side]
    place[:] = opacity * patch + (1 - opacity) * place
    return scene


def _walk(person: int, frames: int) -> Iterator[biover.Image]:
    rng, photo = np.random.default_rng(person), _smiling(person)
    rooms = itertools.cycle([_room(1080, rng) for _ in range(5)])
    for index, share in enumerate(np.linspace(0, 1, frames)):
        step = 0.004 * math.sin(4 * math.pi * index / FPS)
        yield _pasted(next(rooms), photo, 40 + 40 * share, 0.4 + 0.1 * share, 0.2 + 0.15 * share + step)


def _repeat(clip: Path, path: Path, times: int) -> None:
    with av.open(str(path), "w") as out:
        for lap in range(times):
            with av.open(str(clip)) as source:
                video = source.streams.video[0]
                stream = out.streams.video[0] if lap else out.add_stream_from_template(video)
                shift = lap * (video.duration or 0)
                for packet in source.demux(video):
                    if packet.pts is not None and packet.dts is not None:
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        out.mux(packet)
