"""`head_turn` on simulated prints, and on real heads. Every clip goes through H.264."""

import tempfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

import biover
from benchmarks.cctv.stills import POINTING_FACE_HEIGHT
from benchmarks.data import rows
from benchmarks.reporting import print_rows
from benchmarks.trials import LONDON_FACE_HEIGHT, People
from biover import Image, System
from biover.workers import map_items
from tests.support.clips import write_clip

FRAMES, FPS = 20, 10
MAX_TILT, MAX_BEND = np.radians(35), np.radians(12)  # of the print; and of its surface, at the face's edge


def flat(photo: Image, face_height: float, size: float, rng: Generator, bent: bool) -> Iterator[Image]:
    """A print that is moved, tilted and perhaps flexed, three face heights or more from the camera."""
    scale, side = size / face_height, 2 * round(size)
    small = cv2.resize(photo, None, fx=1.5 * scale, fy=1.5 * scale, interpolation=cv2.INTER_AREA)
    reach = rng.uniform(0.3, 1, 6) * (MAX_TILT, MAX_TILT / 2, 0.2, 0.15, 0.1, MAX_BEND * bent)
    phases, distance = rng.uniform(0, 2 * np.pi, 6), rng.uniform(3, 8)
    x, y = (np.indices((side, side))[::-1] - side / 2) / size
    for index in range(FRAMES):
        yaw, pitch, roll, across, down, bend = reach * np.sin(phases + 2 * np.pi * index / FRAMES)
        turn = cv2.Rodrigues(np.array([pitch, yaw, roll]))[0]
        rays = np.dstack([x + across, y + down, np.full_like(x, distance)]) @ turn
        origin = np.array([0, 0, -distance]) @ turn
        points = origin - rays * origin[2] / rays[..., 2:]
        for _ in range(3):  # onto the cylinder z = bend * x ** 2
            points = origin + rays * (bend * points[..., :1] ** 2 - origin[2]) / rays[..., 2:]
        source = (points[..., :2] * 1.5 * size + np.array(small.shape[1::-1]) / 2).astype(np.float32)
        yield np.asarray(
            cv2.remap(
                small, source[..., 0], source[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
            )
        )


def turning(first: str, second: str, size: float) -> Iterator[Image]:
    """Two real photos of a head, 15 degrees apart."""
    for path in first, second:
        photo, scale = biover.read_image(path), size / POINTING_FACE_HEIGHT
        small = np.asarray(
            cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8
        )
        yield from [small] * (FRAMES // 2)


def passes(system: System, frames: Iterable[Image]) -> bool:
    rng = np.random.default_rng(0)
    even = (frame[: len(frame) // 2 * 2, : frame.shape[1] // 2 * 2] for frame in frames)
    noisy = (np.clip(frame + rng.normal(0, 3, frame.shape), 0, 255).astype(np.uint8) for frame in even)
    with tempfile.TemporaryDirectory() as folder:
        capture = system.observe(write_clip(Path(folder, "clip.mp4"), noisy, fps=FPS, crf=24))
    return any(not track.refusal for track in capture.tracks)


def prints(people: People, bent: bool) -> Iterator[Iterator[Image]]:
    london = [row["path"] for row in rows("london", people) if row["yaw"] == "0"][:60]
    cfp = [row["path"] for row in rows("cfp", people) if row["path"].endswith("frontal_01.jpg")][:60]
    for path in london + cfp:
        photo, rng = (
            biover.read_image(path),
            np.random.default_rng([zlib.crc32(Path(path).read_bytes()), bent]),
        )
        yield flat(
            photo, LONDON_FACE_HEIGHT if path in london else len(photo), rng.uniform(70, 160), rng, bent
        )


def heads(people: People, size: float) -> Iterator[Iterator[Image]]:
    level = [row for row in rows("pointing04", people) if row["pitch"] in ("0", "-15")]
    series = {(row["subject"], row["series"], row["pitch"], int(row["yaw"])): row["path"] for row in level}
    for (*sitting, yaw), path in series.items():
        if abs(yaw) == 15:
            yield turning(series[sitting[0], sitting[1], sitting[2], 0], path, size)


def run(system: System, people: People) -> None:
    trials = {
        "Print, moved and tilted": prints(people, False),
        "Print, bent too": prints(people, True),
        "Head that turns 15 degrees, 80 px": heads(people, 80),
        "The same, 140 px": heads(people, 140),
    }
    table = [["Shown", "Clips", "Passed"]]
    for name, clips in trials.items():
        passed = list(map_items(passes, system, clips))
        table.append([name, str(len(passed)), f"{sum(passed)} ({np.mean(passed):.1%})"])
    print_rows("head_turn", table)
