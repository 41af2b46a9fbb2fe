"""For each stage: realistic inputs, the calls to make with them, and the promises peculiar to it.

Calls go through a `Pipeline`, so shapes and types are held to the same contract as in a real run.
"""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from biover.components.instance import ComponentInstance
from biover.media.frames import RgbFrame
from biover.training import ListTraining
from biover.types.capture import Presentation
from biover.types.faces import Condition, Detection, Face, FaceCrop, Features, Floats, Image
from biover.types.samples import Example
from biover.verification.pipeline import Pipeline
from biover.verification.probe import Observer
from biover.verification.reference import find_portrait
from biover.verification.selection import Selection

PEOPLE = 3


@dataclass(frozen=True)
class Exercise:
    inputs: object  # all that the calls hand to the component
    together: Callable[[ComponentInstance], Any]
    apart: Callable[[ComponentInstance], Any] | None = None  # the same results, from a call for each item
    promises: Callable[[Any], dict[str, object]] = lambda results: {}


def _with(training: ListTraining, built: ComponentInstance) -> Pipeline:
    return training.pipeline.replaced(built.stage, built)


def _people(training: ListTraining) -> list[list[Example]]:
    people: dict[str, list[Example]] = {}
    for example in training.examples:
        people.setdefault(example.sample.subject, []).append(example)
    return list(people.values())[:PEOPLE]


def _faces(training: ListTraining) -> list[Face]:
    return copy.deepcopy([person[0].face for person in _people(training)])


def _detect(training: ListTraining) -> Exercise:
    photo = training.image(training.samples[0]).copy()
    # A mirrored view is not contiguous in memory, like the crops that a detector meets in clips.
    images = [photo, photo[:, ::-1], np.full((120, 90, 3), 128, np.uint8), np.zeros((1, 1, 3), np.uint8)]

    def search(built: ComponentInstance) -> list[list[list[Detection]]]:
        pipeline = _with(training, built)
        return [list(map(method, images)) for method in (pipeline.detect, pipeline.sweep)]

    def promises(searches: Any) -> dict[str, object]:
        eyes = [face.landmarks[:2, 0] for found in searches for face in found[0][:1]]
        return {
            "the face in a portrait": len(eyes) == len(searches),
            "the eye on the picture's left first": all(left < right for left, right in eyes),
            "no face for a blank picture": not any(found[2] or found[3] for found in searches),
        }

    return Exercise(images, search, promises=promises)


def _align(training: ListTraining) -> Exercise:
    photo = training.image(training.examples[0].sample).copy()
    whole = training.pipeline.detect(photo)[0]
    detections = [whole, Detection.at(whole.landmarks[:2]), whole.moved(x=-whole.box.centre[0])]

    def align(built: ComponentInstance, batch: Sequence[Detection] = detections) -> list[Face]:
        return _with(training, built).align(photo, batch)

    return Exercise(
        (photo, detections),
        align,
        lambda built: [align(built, [detection])[0] for detection in detections],
        lambda faces: {
            "faces of one size": len({face.image.shape for face in faces}) == 1,
            "five landmarks for each face": all(np.shape(face.landmarks) == (5, 2) for face in faces),
        },
    )


def _portrait(training: ListTraining) -> Exercise:
    photo = training.image(training.examples[0].sample).copy()
    landmarks = training.pipeline.detect(photo)[0].landmarks

    def find(built: ComponentInstance) -> list[Any]:
        return [find_portrait(_with(training, built), photo, eyes=eyes) for eyes in (None, landmarks)]

    return Exercise(photo, find)


def _track(training: ListTraining) -> Exercise:
    photo = training.image(training.examples[0].sample).copy()
    still, clip = [RgbFrame(photo)], [RgbFrame(photo, index, index / 5) for index in range(5)]

    def track(built: ComponentInstance, frames: Sequence[RgbFrame]) -> Any:
        observer = Observer(_with(training, built), Selection.of())
        for frame in frames:
            observer.update(frame)
        observer.end_file()
        return observer.capture().tracks

    return Exercise(
        photo,
        lambda built: [
            track(built, frames) for frames in (still, clip, [RgbFrame(np.full_like(photo, 128))])
        ],
        promises=lambda found: {
            "one track for one person, and none for a blank": [*map(len, found)] == [1, 1, 0]
        },
    )


def _check(training: ListTraining) -> Exercise:
    photo = training.image(training.examples[0].sample).copy()
    detection = training.pipeline.detect(photo)[0]
    (face,) = training.pipeline.align(photo, [detection])
    still, clip = (
        (FaceCrop(photo, detection),),
        tuple(FaceCrop(photo, detection, time) for time in (0.0, 0.5)),
    )
    presentations = [
        Presentation("reference", still, (face,)),
        Presentation("probe", still, (face,), eyes_given=True),
        Presentation("probe", clip, (face, face)),
    ]
    return Exercise(presentations, lambda built: list(map(_with(training, built).check, presentations)))


def _augment(training: ListTraining) -> Exercise:
    faces = _faces(training)[:2]
    return Exercise(
        faces,
        lambda built: [_with(training, built).augment(face)[1:] for face in faces],
        promises=lambda made: {
            "only new views, each with its `view` named": all(view.view for view in made[0]),
            "views of the portrait's size": all(view.image.shape == faces[0].image.shape for view in made[0]),
        },
    )


def _extract(training: ListTraining) -> Exercise:
    faces = _faces(training)

    def extract(built: ComponentInstance, batch: Sequence[Face] = faces) -> list[Floats]:
        return list(_with(training, built).extract(batch).vectors)

    return Exercise(
        faces,
        extract,
        lambda built: [extract(built, [face])[0] for face in faces],
        lambda rows: {"different rows for different people": np.ptp(rows, axis=0).any()},
    )


def _score(training: ListTraining) -> Exercise:
    people = _people(training)
    references = [training.enrol(person[0].face) for person in people]
    # Probes differ in their number of frames, as clips do.
    probes = [training.pipeline.extract([photos[-1].face] * (i + 1)) for i, photos in enumerate(people)]
    mated = np.eye(len(people), dtype=bool)

    def compare(
        built: ComponentInstance, rows: list[Features] = references, columns: list[Features] = probes
    ) -> Floats:
        return _with(training, built).compare(rows, columns)

    def links(built: ComponentInstance) -> Floats:
        pipeline = _with(training, built)
        return np.array([pipeline.link(probes[0], probe.take([0]), True) or 0.0 for probe in probes])

    return Exercise(
        (references, probes),
        lambda built: (compare(built), links(built)),
        lambda built: (
            np.block([[compare(built, [r], [p]) for p in probes] for r in references]),
            links(built),
        ),
        lambda results: {
            "higher scores for the same person": results[0][mated].mean() > results[0][~mated].mean(),
            "a link of 0 or more from a face to itself": results[1][0] >= 0,
        },
    )


def _normalise(training: ListTraining) -> Exercise:
    people = _people(training)
    references = [training.enrol(person[0].face) for person in people]
    probes = [training.extract([photos[-1].face] * (index + 1)) for index, photos in enumerate(people)]
    scores = training.pipeline.compare(references, probes)

    def normalise(
        built: ComponentInstance, rows: slice = slice(None), columns: slice = slice(None)
    ) -> Floats:
        return _with(training, built).normalise(scores[rows, columns], references[rows], probes[columns])

    singles = [slice(index, index + 1) for index in range(len(people))]
    return Exercise(
        (scores, references, probes),
        normalise,
        lambda built: np.block([[normalise(built, row, column) for column in singles] for row in singles]),
    )


def _decide(training: ListTraining) -> Exercise:
    conditions = [Condition(0, 0, 160, 0.9), Condition(40, -15, 36, 0.3, 5), Condition(-85, 0, 8, 0)]
    scores = np.linspace(-1, 1, 9)[:, None].repeat(len(conditions), axis=1)

    def assess(built: ComponentInstance, columns: slice = slice(None)) -> list[tuple[Floats, Floats, str]]:
        result = _with(training, built).assess(scores[:, columns], conditions[columns])
        return list(zip(result.fmr.T, result.log10_lr.T, result.doubts, strict=True))

    return Exercise(
        (scores, conditions),
        assess,
        lambda built: [assess(built, slice(i, i + 1))[0] for i in range(len(conditions))],
        lambda probes: {
            "an FMR that never rises with the score": all(np.diff(fmr).max() < 1e-12 for fmr, *_ in probes)
        },
    )


def _source(training: ListTraining) -> Exercise:
    def portraits(built: ComponentInstance) -> list[Image]:
        pictures = built.call("portraits")
        built.require(isinstance(pictures, Sequence) and pictures, "a list of pictures")
        built.require(
            all(
                isinstance(picture, np.ndarray) and (picture.dtype, picture.shape[2:]) == (np.uint8, (3,))
                for picture in pictures
            ),
            "RGB uint8 pictures",
        )
        return list(pictures)

    return Exercise(
        (),
        portraits,
        promises=lambda made: {"distinct people": len({picture.tobytes() for picture in made}) == len(made)},
    )


EXERCISES: dict[str, Callable[[ListTraining], Exercise]] = {
    "detect": _detect,
    "align": _align,
    "portrait": _portrait,
    "track": _track,
    "augment": _augment,
    "extract": _extract,
    "score": _score,
    "check": _check,
    "normalise": _normalise,
    "decide": _decide,
    "source": _source,
    "model": lambda training: Exercise((), ComponentInstance.state),
}
