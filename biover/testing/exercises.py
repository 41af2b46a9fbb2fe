"""For each stage: realistic inputs, the calls to make with them, and the promises peculiar to it.

Calls go through a `Pipeline`, so shapes and types are held to the same contract as in a real run.
"""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from biover.faces import Condition, Detection, Face, Features, Floats, Image
from biover.parts import Part
from biover.pipeline import Pipeline
from biover.training import Example, Training

PEOPLE = 3


@dataclass(frozen=True)
class Exercise:
    inputs: object  # all that the calls hand to the component
    together: Callable[[Part], Any]
    apart: Callable[[Part], Any] | None = None  # the same results, from a call for each item
    promises: Callable[[Any], dict[str, object]] = lambda results: {}


def _with(training: Training, **parts: object) -> Pipeline:
    pipeline = copy.copy(training.pipeline)
    vars(pipeline).update(parts)
    return pipeline


def _people(training: Training) -> list[list[Example]]:
    people: dict[str, list[Example]] = {}
    for example in training.examples:
        people.setdefault(example.sample.subject, []).append(example)
    return list(people.values())[:PEOPLE]


def _faces(training: Training) -> list[Face]:
    return copy.deepcopy([person[0].face for person in _people(training)])


def _detect(training: Training) -> Exercise:
    photo = training.image(training.samples[0]).copy()
    # A mirrored view is not contiguous in memory, like the crops that a detector meets in clips.
    images = [photo, photo[:, ::-1], np.full((120, 90, 3), 128, np.uint8), np.zeros((1, 1, 3), np.uint8)]

    def search(part: Part) -> list[list[list[Detection]]]:
        pipeline = _with(training, detector=part)
        return [list(map(method, images)) for method in (pipeline.detect, pipeline.sweep)]

    def promises(searches: Any) -> dict[str, object]:
        eyes = [face.landmarks[:2, 0] for found in searches for face in found[0][:1]]
        return {
            "the face in a portrait": len(eyes) == len(searches),
            "the eye on the picture's left first": all(left < right for left, right in eyes),
            "no face for a blank picture": not any(found[2] or found[3] for found in searches),
        }

    return Exercise(images, search, promises=promises)


def _align(training: Training) -> Exercise:
    photo = training.image(training.examples[0].sample).copy()
    whole = training.pipeline.detect(photo)[0]
    detections = [whole, Detection.at(whole.landmarks[:2]), whole.moved(x=-whole.box.centre[0])]

    def align(part: Part, batch: Sequence[Detection] = detections) -> list[Face]:
        return _with(training, aligner=part).align(photo, batch)

    return Exercise(
        (photo, detections),
        align,
        lambda part: [align(part, [detection])[0] for detection in detections],
        lambda faces: {
            "faces of one size": len({face.image.shape for face in faces}) == 1,
            "five landmarks for each face": all(np.shape(face.landmarks) == (5, 2) for face in faces),
        },
    )


def _augment(training: Training) -> Exercise:
    faces = _faces(training)[:2]
    return Exercise(
        faces,
        lambda part: [_with(training, augmenters=[part]).augment(face)[1:] for face in faces],
        promises=lambda made: {
            "only new views, each with its `view` named": all(view.view for view in made[0]),
            "views of the portrait's size": all(view.image.shape == faces[0].image.shape for view in made[0]),
        },
    )


def _extract(training: Training) -> Exercise:
    faces = _faces(training)

    def extract(part: Part, batch: Sequence[Face] = faces) -> list[Floats]:
        return list(_with(training, extractor=part).extract(batch).vectors)

    return Exercise(
        faces,
        extract,
        lambda part: [extract(part, [face])[0] for face in faces],
        lambda rows: {"different rows for different people": np.ptp(rows, axis=0).any()},
    )


def _score(training: Training) -> Exercise:
    people = _people(training)
    references = [training.enrol(person[0].face) for person in people]
    # Probes differ in their number of frames, as clips do.
    probes = [training.pipeline.extract([one[-1].face] * (i + 1)) for i, one in enumerate(people)]
    mated = np.eye(len(people), dtype=bool)

    def compare(part: Part, rows: list[Features] = references, columns: list[Features] = probes) -> Floats:
        return _with(training, scorer=part).compare(rows, columns)

    def links(part: Part) -> Floats:
        pipeline = _with(training, scorer=part)
        return np.array([pipeline.link(probes[0], probe.take([0]), True) for probe in probes])

    return Exercise(
        (references, probes),
        lambda part: (compare(part), links(part)),
        lambda part: (np.block([[compare(part, [r], [p]) for p in probes] for r in references]), links(part)),
        lambda results: {
            "higher scores for the same person": results[0][mated].mean() > results[0][~mated].mean(),
            "a link of 0 or more from a face to itself": results[1][0] >= 0,
        },
    )


def _decide(training: Training) -> Exercise:
    conditions = [Condition(0, 0, 160, 0.9), Condition(40, -15, 36, 0.3, 5), Condition(-85, 0, 8, 0)]
    scores = np.linspace(-1, 1, 9)[:, None].repeat(len(conditions), axis=1)

    def assess(part: Part, columns: slice = slice(None)) -> list[tuple[Floats, Floats, str]]:
        result = _with(training, decider=part).assess(scores[:, columns], conditions[columns])
        return list(zip(result.fmr.T, result.log10_lr.T, result.doubts, strict=True))

    return Exercise(
        (scores, conditions),
        assess,
        lambda part: [assess(part, slice(i, i + 1))[0] for i in range(len(conditions))],
        lambda probes: {
            "an FMR that never rises with the score": all(np.diff(fmr).max() < 1e-12 for fmr, *_ in probes)
        },
    )


def _source(training: Training) -> Exercise:
    def portraits(part: Part) -> list[Image]:
        pictures = part.call("portraits")
        part.require(isinstance(pictures, Sequence) and pictures, "a list of pictures")
        part.require(
            all(
                isinstance(one, np.ndarray) and (one.dtype, one.shape[2:]) == (np.uint8, (3,))
                for one in pictures
            ),
            "RGB uint8 pictures",
        )
        return list(pictures)

    return Exercise(
        (),
        portraits,
        promises=lambda made: {"distinct people": len({one.tobytes() for one in made}) == len(made)},
    )


EXERCISES: dict[str, Callable[[Training], Exercise]] = {
    "detect": _detect,
    "align": _align,
    "augment": _augment,
    "extract": _extract,
    "score": _score,
    "decide": _decide,
    "source": _source,
    "model": lambda training: Exercise((), Part.state),
}
