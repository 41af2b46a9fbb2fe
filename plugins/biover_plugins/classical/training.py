"""Fitting the networks to faces whose landmarks are known."""

from collections import Counter
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from biover import Floats, Image, Sample, State, Training, progress
from biover.toolkit import fit_perceptron, nest
from biover_plugins.classical.finder import FaceFinder
from biover_plugins.classical.frames import CLOSE, SCAN, WIDE, Points, Pyramid, Window, as_points, frames_of
from biover_plugins.classical.scenes import CENTRE, UNIT, Head, Scene, Scenes

MIN_FACES = 20
_SCENES_A_PHOTO, _MAX_SCENES = 12, 24_000

#: The errors that each network meets: of place (in units), of log scale, and of roll (in radians).
_ON_A_GRID = np.array([0.15, 0.12, 0.22])
_ROUGH = np.array([0.3, 0.22, 0.3])
_SLIGHT = np.array([0.08, 0.07, 0.07])
_HALF_KNOWN = np.array([0.12, 0.14, 0.08])  # a frame from the eyes alone


def labelled(training: Training) -> list[tuple[Sample, Floats]]:
    """The rows that give all five landmarks."""
    rows = [(sample, sample.landmarks) for sample in training.samples]
    return [(sample, points) for sample, points in rows if points is not None and np.isfinite(points).all()]


def fit_pose(training: Training, rows: Sequence[tuple[Sample, Floats]]) -> State:
    """One network, for the landmarks and the yaw in radians."""
    _, chosen, scenes = _augment(training, rows, Scenes(training.rng), _MAX_SCENES // 2)
    windows, landmarks = _perturbed(scenes, WIDE, _HALF_KNOWN, training.rng)
    yaws = np.radians([rows[index][0].number("yaw") or 0 for index in chosen])
    yaws[1::2] *= -1
    return fit_perceptron(windows, np.column_stack([landmarks, yaws.repeat(2)]), 64, training.rng)


def fit_finder(training: Training, rows: Sequence[tuple[Sample, Floats]]) -> State:
    """A first scanner and the landmark networks mine the hard negatives for the two classifiers."""
    rng, maker = training.rng, Scenes(training.rng)
    photos, chosen, scenes = _augment(training, rows, maker, _MAX_SCENES)
    some = scenes[: len(scenes) // 2]
    faces = _perturbed(some, SCAN, _ON_A_GRID, rng)[0]
    easy = SCAN.describe(
        np.concatenate([_easy_negatives(scene, rng) for scene in scenes[: len(scenes) // 8]])
    )
    state = {
        **nest("scan", _fit_classifier(faces[: len(easy)], easy, 16, rng)),
        **nest("wide", fit_perceptron(*_perturbed(scenes, WIDE, _ROUGH, rng), 128, rng)),
        **nest("close", fit_perceptron(*_perturbed(scenes, CLOSE, _SLIGHT, rng), 128, rng)),
    }
    backgrounds = _backgrounds([photos[index] for index in chosen[: len(chosen) // 24]], maker)
    scan, close = map(np.concatenate, zip(*_hard_negatives(FaceFinder(state), backgrounds, rng), strict=True))
    aligned = _perturbed(some, CLOSE, _SLIGHT / 2, rng)[0]
    return {
        **state,
        **nest("scan", _fit_classifier(faces, np.concatenate([easy, SCAN.describe(scan)]), 32, rng)),
        **nest("judge", _fit_classifier(aligned, CLOSE.describe(close), 48, rng)),
    }


def _augment(
    training: Training, rows: Sequence[tuple[Sample, Floats]], maker: Scenes, most: int
) -> tuple[list[Scene], list[int], list[Scene]]:
    """The photos, which of them each scene is made from, and the scenes. Every other scene is mirrored."""
    photos = [_read(training.image(sample), points) for sample, points in progress(rows, "Reading faces")]
    heads = [Head.cut(*photo) for photo in photos]
    shares = _shares([sample.subject for sample, _ in rows], heads)
    chosen = training.rng.choice(len(heads), min(_SCENES_A_PHOTO * len(heads), most), p=shares).tolist()
    scenes = [
        maker.vary(heads[example], turn % 2 == 1)
        for turn, example in enumerate(progress(chosen, "Varying faces"))
    ]
    return photos, chosen, scenes


def _read(image: Image, landmarks: Floats) -> Scene:
    """The photo in grey, at no more detail than the networks can use."""
    points = as_points(landmarks)
    scale = min(3 * UNIT / abs(frames_of(points)[1]), 1)
    grey = cv2.resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), None, None, scale, scale, cv2.INTER_AREA)
    return Scene(np.asarray(grey), (points + 0.5 + 0.5j) * scale - 0.5 - 0.5j)


def _shares(subjects: Sequence[str], heads: Sequence[Head]) -> Floats:
    """A person with many photos counts for less in each, and a frontal face for more than a profile."""
    photos = Counter(subjects)
    widths = np.array([abs(head.landmarks[1] - head.landmarks[0]) / UNIT for head in heads])
    shares = (0.4 + widths**3) / np.array([photos[subject] for subject in subjects]) ** 0.6
    return shares / shares.sum()


def _fit_classifier(faces: Floats, others: Floats, hidden: int, rng: np.random.Generator) -> State:
    truth = np.repeat([True, False], [len(faces), len(others)])
    return fit_perceptron(np.concatenate([faces, others]), truth, hidden, rng)


def _perturbed(
    scenes: Sequence[Scene], window: Window, errors: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """What the window shows through two wrong frames of each scene, and where the landmarks are in them."""
    landmarks = np.array([scene.landmarks for scene in scenes])[:, None]
    true = frames_of(landmarks)
    draws = rng.standard_normal((4, len(scenes), 2)) * rng.uniform(0.3, 1.3, (len(scenes), 2))
    origins = true[..., 0] + true[..., 1] * errors[0] * (draws[0] + 1j * draws[1])
    units = true[..., 1] * np.exp(errors[1] * draws[2] + 1j * errors[2] * draws[3])
    frames = np.stack([origins, units], axis=-1)
    windows = [window.cut(Pyramid(scene.picture), pair) for scene, pair in zip(scenes, frames, strict=True)]
    targets = (landmarks - origins[..., None]) / units[..., None]
    return window.describe(np.concatenate(windows)), targets.reshape(-1, 5).view(np.float64)


def _easy_negatives(scene: Scene, rng: np.random.Generator) -> Image:
    """Windows on anything but the face."""
    origins = CENTRE + UNIT * as_points(rng.uniform(-2.2, 2.2, (10, 2)))
    frames = np.column_stack([origins, UNIT * np.exp(rng.uniform(-1.2, 0.7, 10))])
    return SCAN.cut(Pyramid(scene.picture), frames)[~_on_face(frames, scene)]


def _backgrounds(photos: Sequence[Scene], maker: Scenes) -> Iterator[Scene]:
    """Pictures to search for hard negatives: the photos, the photos on their side or head, and clutter."""
    faceless = np.full(5, np.nan, complex)
    for index, photo in enumerate(progress(photos, "Mining negatives")):
        if index % 3:
            turns = int(maker.rng.integers(1, 4))
            yield Scene(np.ascontiguousarray(np.rot90(photo.picture, turns)), faceless)
        else:
            yield photo
        yield Scene(np.block([[maker.faceless() for _ in range(2)] for _ in range(2)]), faceless)


def _hard_negatives(
    finder: FaceFinder, backgrounds: Iterator[Scene], rng: np.random.Generator
) -> Iterator[tuple[Image, Image]]:
    """The most face-like of non-faces: what the finder proposes wrongly, and where it then settles."""
    for background in backgrounds:
        pyramid = Pyramid(background.picture)
        starts = finder.propose(pyramid, UNIT * np.exp(rng.uniform(-0.7, 0.8)), -np.inf, 16)
        settled = frames_of(finder.locate(pyramid, starts))
        frames = np.concatenate([starts, settled])
        yield (
            SCAN.cut(pyramid, frames)[~_on_face(frames, background)],
            CLOSE.cut(pyramid, settled)[~_on_face(settled, background)],
        )


def _on_face(frames: Points, scene: Scene) -> NDArray[np.bool_]:
    origin, unit = frames_of(scene.landmarks)
    sizes = np.log(abs(frames[:, 1]) / abs(unit))
    return (abs(frames[:, 0] - origin) < 0.5 * abs(unit)) & (abs(sizes) < 0.45)
