"""The contract of each stage. A component is any class with the right methods; it inherits nothing.

A constructor's typed keywords are its config schema, and a constructor is cheap: weights load on first use.
Methods leave their inputs unchanged, and may be called from several threads at once.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from biover.storage.archive import State
from biover.types.calibration import Cohort, TrialScores
from biover.types.capture import Presentation, Track
from biover.types.faces import Condition, Detection, Face, Features, Floats, Image, Measures
from biover.types.frames import Frame, Region
from biover.types.portrait import Portrait
from biover.types.samples import Example, Sample
from biover.types.verdict import Refusal


@runtime_checkable
class Detector(Protocol):
    def detect(self, image: Image) -> Sequence[Detection]:
        """Every face in the picture, in any order; empty when there is none."""


@runtime_checkable
class Sweeper(Protocol):
    """A detector with a quicker way to search the frames of a clip."""

    def sweep(self, image: Image) -> Sequence[Detection]:
        """Every face, however small beside the others. Landmarks may be rough: `detect` refines them."""


@runtime_checkable
class Aligner(Protocol):
    def align(self, image: Image, detections: Sequence[Detection]) -> Sequence[Face]:
        """One face of a fixed size for each detection, with its measured condition."""


class Steps(Protocol):
    """The system's other stages, for a portrait finder or a tracker to call."""

    @property
    def track_threshold(self) -> float:
        """The least confidence at which the detector trusts a face in a clip; 0 if it does not say."""

    @property
    def check_context(self) -> float:
        """The side of the crop, in face heights, that the checks want about a face."""

    def detect(self, image: Image) -> list[Detection]:
        """The faces in a picture, largest first."""

    def sweep(self, image: Image) -> list[Detection]:
        """The same, by the detector's quicker search if it has one."""

    def align(self, image: Image, detections: Sequence[Detection]) -> list[Face]: ...

    def extract(self, faces: Sequence[Face]) -> Features: ...

    def link(self, known: Features, face: Features, followed: bool) -> float | None:
        """The scorer's `link`, or None if it has none."""

    def all_match(self, faces: Sequence[Face]) -> bool:
        """Whether each would match each other one at an FMR of 0.1%. False if the system can't tell."""


@runtime_checkable
class PortraitFinder(Protocol):
    def find(self, steps: Steps, pages: Iterable[Image], number: int | None) -> Portrait:
        """The holder's portrait in a document, or that of face `number`, counted from 1."""

    def cut(self, steps: Steps, image: Image, detection: Detection) -> Portrait:
        """The portrait of the face that the user has pointed out."""


class Tracking(Protocol):
    """A tracker's work on one capture. Its memory must not grow with the number of frames."""

    def update(self, frame: Frame, number: int) -> None:
        """Take the next frame. `number` counts on from one file to the next."""

    def end_file(self) -> None:
        """The next frame, if there is one, is from another file."""

    def __len__(self) -> int:
        """How many people there are so far."""

    def tracks(self) -> Sequence[Track]:
        """One for each person."""


@runtime_checkable
class Tracker(Protocol):
    def start(self, steps: Steps, region: Region) -> Tracking:
        """Begin a capture, in which only the faces that `region` admits count."""


@runtime_checkable
class Augmenter(Protocol):
    def augment(self, faces: Sequence[Face]) -> Sequence[Face]:
        """New views only, given one portrait and the views that earlier augmenters made of it."""


@runtime_checkable
class Extractor(Protocol):
    def extract(self, faces: Sequence[Face]) -> Floats:
        """A finite row for each face, whatever else is in the batch."""


@runtime_checkable
class ProbeExtractor(Protocol):
    """An extractor that reads probes in another way than references."""

    def extract_probes(self, faces: Sequence[Face]) -> tuple[Floats, Sequence[Measures]]:
        """Rows that compare with those of `extract`, which then sees only references, and their measures."""


@runtime_checkable
class Preloader(Protocol):
    """An extractor whose weights take a while to load."""

    def preload(self) -> None:
        """Load them now, on a spare thread. What this raises is dropped, so `extract` must raise it too."""


@runtime_checkable
class Measurer(Protocol):
    """An extractor that learns more of a face than its features."""

    def measure(self, faces: Sequence[Face], vectors: Floats) -> Sequence[Measures]:
        """Named numbers for each face, given the rows that `extract` made of them."""


@runtime_checkable
class Partitioned(Protocol):
    """An extractor whose vector has parts that a scorer may weigh apart."""

    def layout(self, length: int) -> Mapping[str, slice]:
        """Where each named part lies in a vector of that length."""


@runtime_checkable
class Scorer(Protocol):
    def compare(self, references: Sequence[Features], probes: Sequence[Features]) -> Floats:
        """A finite score for each reference (rows) and probe (columns). Higher is more alike."""


@runtime_checkable
class Linker(Protocol):
    """A scorer that can tell people apart within one capture. Without it, motion alone links frames."""

    def link(self, known: Features, face: Features, followed: bool) -> float:
        """0 or more if `face` is the person of the `known` frames. `followed` is whether motion says so."""


@runtime_checkable
class Checker(Protocol):
    def check(self, presentation: Presentation) -> Refusal | Measures | None:
        """Refuse one person, or else pass them, with any measures to attach."""


@dataclass(frozen=True, eq=False)
class Assessment:
    """What scores are worth. The arrays have the shape of the scores, and `doubts` an entry a column."""

    fmr: Floats  # how often a stranger scores this high on a probe in this condition
    log10_lr: Floats
    doubts: Sequence[str]  # why the probe supports neither answer; empty when it is usable
    lowest_fmr: float  # the smallest rate that the calibration supports
    fnmr: Floats | None = None  # how often the holder scores this low; without it, no score is borderline


@runtime_checkable
class Decider(Protocol):
    def calibrate(self, scores: Floats, mated: NDArray[np.bool_], conditions: Sequence[Condition]) -> None:
        """Learn from scores of references (rows) against probes (columns) in those conditions."""

    def assess(self, scores: Floats, conditions: Sequence[Condition]) -> Assessment:
        """Weigh scores of references (rows) against probes (columns) in those conditions."""


@runtime_checkable
class Adaptable(Protocol):
    """A decider that can learn from unlabelled strangers, and add a site's calibration to the one it has."""

    def adapt(self, trials: TrialScores) -> None:
        """Calibrate. If it is calibrated already, state no rate below what that first calibration does."""


@runtime_checkable
class FaceSource(Protocol):
    def portraits(self) -> Sequence[Image]:
        """Passport-style pictures of distinct people who do not exist; the same ones each time."""


@runtime_checkable
class Stateful(Protocol):
    """A component that keeps what it learnt, as named arrays."""

    def state(self) -> State:
        """What was learnt; empty before anything is."""

    def restore(self, state: State) -> None:
        """Take back what `state` gave. An empty state makes the component forget."""


@runtime_checkable
class Normaliser(Stateful, Protocol):
    def learn(self, cohort: Cohort) -> None:
        """Learn from many strangers. Keep aggregates only."""

    def normalise(self, scores: Floats, references: Sequence[Features], probes: Sequence[Features]) -> Floats:
        """The scores as the decider is to see them, with strangers of every kind on one scale."""


class Training(Protocol):
    """What `fit` learns from: a list of images, and the stages that come before the component."""

    samples: Sequence[Sample]
    rng: np.random.Generator

    @property
    def examples(self) -> list[Example]:
        """Every row in which a face was found."""

    @property
    def features(self) -> Features:
        """A row for each of `examples`."""

    @property
    def layout(self) -> Mapping[str, slice]:
        """Where the parts of a feature vector lie; empty if the extractor does not say."""

    def image(self, sample: Sample) -> Image: ...

    def preprocess(self, image: Image, landmarks: Floats | None = None) -> Face:
        """Align the largest face of a picture, or the one at `landmarks`."""

    def augment(self, face: Face) -> list[Face]:
        """The face, then every view synthesised from it."""

    def extract(self, faces: Sequence[Face]) -> Features: ...

    def enrol(self, face: Face) -> Features:
        """The features that enrolment would keep of a face."""


@runtime_checkable
class Trainable(Stateful, Protocol):
    def fit(self, training: Training) -> None:
        """Learn from a training list. Earlier stages, and components among the parameters, are fitted."""
