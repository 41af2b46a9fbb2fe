"""Learning to name what is wrong with a reference, from usable photos that are spoilt on purpose."""

from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field

from biover import (
    Detection,
    FaceCrop,
    Floats,
    Image,
    InputError,
    Training,
    alter,
    progress,
    read_image,
    simulate_probe,
)  # fmt: skip
from biover.toolkit import ArrayState, Perceptron, complete, fit_perceptron, limited, map_threads, pose
from biover_plugins.suitability.descriptor import CLASSES, EYES, describe
from biover_plugins.suitability.non_faces import non_face

#: The class of a face with each alteration. An ordinary passport may have any of the harmless ones.
FAULTS = {
    "sunglasses": "eyes_hidden",
    "eye_bar": "eyes_hidden",
    "mask": "mouth_hidden",
    "pixelation": "pixelated",
    "cartoon": "no_face",
    **dict.fromkeys(("photocopy", "sketch", "negative", "halftone"), "degraded"),
}
WORN = ("glasses", "glasses", "beard", "beard", "hat", "head_covering", "make_up")
PRINTED = ("grey_print", "grey_print", "colour_cast", "fading", "under_exposure", "blur", "uneven_light")
SECURITY_PRINT = ("stripes", "lines", "writing", "noise", "sharpening")
#: How often each is drawn; "" leaves the face usable.
KINDS = (*[""] * 9, *FAULTS, "sunglasses", "sunglasses", "mask", "mask", "non_face", "non_face")

MAX_USABLE_YAW, MIN_PROFILE_YAW = 28, 38  # degrees; a face between these teaches neither class
MAX_HEIGHT = 160  # px; a larger face is shrunk first, which saves time
RELABEL_MARGIN = 1.0  # in logits
MAX_RELABELLED = 0.25  # of the usable examples
JITTER = 0.035  # of the eye distance


class FaultClassifier(ArrayState):
    """The classifier behind `suitability`. Train it on a list of varied photos with their five landmarks."""

    def __init__(
        self,
        copies: Annotated[int, Field(ge=1, description="Examples made of each photo.")] = 8,
        hidden: Annotated[int, Field(ge=1, description="Units in the hidden layer.")] = 96,
    ) -> None:
        self.copies, self.hidden = copies, hidden

    def fit(self, training: Training) -> None:
        samples = [sample for sample in training.samples if sample.landmarks is not None]
        if not samples:
            raise InputError("fault_classifier needs the landmarks of each photo in the list")
        generators = training.rng.spawn(len(samples))

        def examples(index: int) -> list[tuple[Floats, str]]:
            photo, face = training.image(samples[index]), Detection.at(np.asarray(samples[index].landmarks))
            crop = limited(FaceCrop.around(photo, face, 1.8), MAX_HEIGHT)
            return [_example(crop, generators[index]) for _ in range(self.copies)]

        made = progress(map_threads(examples, range(len(samples))), "Spoiling photos", len(samples))
        labelled = [example for own in made for example in own if example[1]]
        inputs = np.stack([descriptor for descriptor, _ in labelled])
        classes = np.array([CLASSES.index(name) for _, name in labelled])
        if len(set(classes)) < len(CLASSES):
            raise InputError("fault_classifier needs more photos, both frontal and in profile")
        self.restore(
            fit_perceptron(inputs, _relabelled(inputs, classes, training.rng), self.hidden, training.rng)
        )


def _relabelled(inputs: Floats, classes: np.ndarray, rng: Generator) -> np.ndarray:
    """Some usable photos show real sunglasses. A network too small to learn them by heart finds them."""
    usable, hidden = CLASSES.index("usable"), CLASSES.index("eyes_hidden")
    rows = np.flatnonzero((classes == usable) | (classes == hidden))
    candidates, labels = inputs[rows], classes[rows] == hidden
    for _ in range(2):  # the first round's finds teach the second what real ones look like
        log_odds = Perceptron(fit_perceptron(candidates, labels, 8, rng, penalty=1))(candidates)[:, 0]
        labels = (classes[rows] == hidden) | (log_odds > -RELABEL_MARGIN)
    if labels[classes[rows] == usable].mean() > MAX_RELABELLED:  # too few photos to tell the two apart
        return classes
    relabelled = classes.copy()
    relabelled[rows[labels]] = hidden
    return relabelled


def _example(crop: FaceCrop, rng: Generator) -> tuple[Floats, str]:
    """A descriptor and its class, which is empty if the example is of no use."""
    image, face = crop.image, crop.detection
    yaw, kind = abs(pose(complete(face.landmarks))[0]), str(rng.choice(KINDS))
    name = FAULTS.get(kind, "usable")
    if kind == "non_face":
        image, face, name = non_face(image, rng), Detection.at(EYES + 48), "no_face"
    elif yaw > MAX_USABLE_YAW:
        name = "profile" if yaw > MIN_PROFILE_YAW else ""
    else:
        image = _sometimes(image, face, WORN, 0.4, rng)
        image = alter(image, face, kind, rng) if kind else _sometimes(image, face, SECURITY_PRINT, 0.12, rng)
    image, eyes = _sometimes(image, face, PRINTED, 0.35, rng), face.landmarks[:2]
    if name != "pixelated" and rng.random() < 0.12:  # a probe with given eyes may be a distant one
        image, eyes = _distant(image, face, rng)
    jitter = rng.normal(0, JITTER * np.linalg.norm(eyes[1] - eyes[0]), (2, 2))
    return describe(image, eyes + jitter), name


def _sometimes(image: Image, face: Detection, kinds: tuple[str, ...], share: float, rng: Generator) -> Image:
    return alter(image, face, str(rng.choice(kinds)), rng) if rng.random() < share else image


def _distant(image: Image, face: Detection, rng: Generator) -> tuple[Image, Floats]:
    size = rng.uniform(24, 70)
    scale = min(size / face.box.height, 1)
    probe = read_image(simulate_probe(image, face.box.height, size, rng))
    margin = (len(probe) - round(len(image) * scale)) // 2
    return probe, face.moved(scale, margin, margin).landmarks[:2]
