"""Reading speed beside OpenCV: python -m benchmarks.media"""

import statistics
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
import PIL.Image

import biover
from benchmarks.data import rows
from biover.media import Frame, open_clip

FRAMES = 100


def milliseconds(job: Callable[[], object], repeats: int) -> float:
    """The median time by the clock, since video is decoded on several threads."""
    return 1000 * statistics.median(timeit.repeat(job, number=1, repeat=repeats))


def write_pan(path: Path, scene: biover.Image) -> None:
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", rate=25, options={"preset": "veryfast"})
        stream.height, stream.width = scene.shape[:2]
        for index in range(FRAMES):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.roll(scene, 3 * index, axis=1))))
        file.mux(stream.encode())


def read_clip(path: Path, use: Callable[[Frame], object]) -> None:
    with open_clip(path) as clip:
        for frame in clip:
            use(frame)


def read_clip_with_opencv(path: Path) -> None:
    capture = cv2.VideoCapture(str(path))
    while capture.read()[0]:
        pass


def report(folder: Path) -> None:
    photo = biover.read_image(next(row["path"] for row in rows("london", "test") if row["yaw"] == "0"))
    scene = np.tile(photo, (2, 3, 1))[:1080, :1920]
    print("| Input | biover, ms | OpenCV, ms |\n|---|---|---|")
    for name, image in (
        ("413x531", photo[70:601, 131:544]),
        ("1080p", scene),
        ("48 MP", np.tile(photo, (9, 12, 1))),
    ):
        PIL.Image.fromarray(image).save(path := folder / "still.jpg", quality=90)
        repeats = 5 if name == "48 MP" else 100
        ours, peer = (
            milliseconds(partial(read, str(path)), repeats) for read in (biover.read_image, cv2.imread)
        )
        print(f"| JPEG, {name} | {ours:.2f} | {peer:.2f} |")
    write_pan(path := folder / "clip.mp4", scene)
    peer = milliseconds(partial(read_clip_with_opencv, path), 3) / FRAMES
    uses: dict[str, Callable[[Frame], object]] = {
        "decoded only": lambda frame: None,
        "a 128 px `crop`": lambda frame: frame.crop(biover.Box(900, 400, 128, 128)),
        "`pixels(2)`": lambda frame: frame.pixels(2),
        "`pixels()`": lambda frame: frame.pixels(),
    }
    for name, use in uses.items():
        ours = milliseconds(partial(read_clip, path, use), 3) / FRAMES
        print(f"| H.264 1080p frame, {name} | {ours:.2f} | {peer:.2f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        report(Path(scratch))
