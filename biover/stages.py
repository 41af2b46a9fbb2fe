"""The contract of each stage. A component is any class with the right methods; it inherits nothing.

A constructor's typed keywords are its config schema, and a constructor is cheap: weights load on first use.
Methods leave their inputs unchanged, and may be called from several threads at once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from biover.faces import Condition, Detection, Face, Features, Floats, Image
from biover.hooks import Stage

if TYPE_CHECKING:
    from biover.training import Training

State: TypeAlias = Mapping[str, NDArray[Any]]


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


@runtime_checkable
class Augmenter(Protocol):
    def augment(self, faces: Sequence[Face]) -> Sequence[Face]:
        """New views only, given one portrait and the views that earlier augmenters made of it."""


@runtime_checkable
class Extractor(Protocol):
    def extract(self, faces: Sequence[Face]) -> Floats:
        """A finite row for each face, whatever else is in the batch."""


@runtime_checkable
class Preloader(Protocol):
    """An extractor whose weights take a while to load."""

    def preload(self) -> None:
        """Load them now, on a spare thread. What this raises is dropped, so `extract` must raise it too."""


@runtime_checkable
class Scorer(Protocol):
    def compare(self, references: Sequence[Features], probes: Sequence[Features]) -> Floats:
        """A finite score for each reference (rows) and probe (columns). Higher is more alike."""


@runtime_checkable
class Linker(Protocol):
    """A scorer that can tell people apart within one capture. Without it, motion alone links frames."""

    def link(self, known: Features, face: Features, followed: bool) -> float:
        """0 or more if `face` is the person of the `known` frames. `followed` is whether motion says so."""


@dataclass(frozen=True, eq=False)
class Assessment:
    """What scores are worth. The arrays have the shape of the scores, and `doubts` an entry a column."""

    fmr: Floats  # how often a stranger scores this high on a probe in this condition
    log10_lr: Floats
    doubts: Sequence[str]  # why the probe supports neither answer; empty when it is usable
    lowest_fmr: float  # the smallest rate that the calibration supports


@runtime_checkable
class Decider(Protocol):
    def calibrate(self, scores: Floats, mated: NDArray[np.bool_], conditions: Sequence[Condition]) -> None:
        """Learn from scores of references (rows) against probes (columns) in those conditions."""

    def assess(self, scores: Floats, conditions: Sequence[Condition]) -> Assessment:
        """Weigh scores of references (rows) against probes (columns) in those conditions."""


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
class Trainable(Stateful, Protocol):
    def fit(self, training: "Training") -> None:
        """Learn from a training list. Earlier stages are already fitted."""


#: The protocol that a component of each stage must meet. A model serves other components, and is no stage.
CONTRACTS: Mapping[Stage, type] = {
    "detect": Detector,
    "align": Aligner,
    "augment": Augmenter,
    "extract": Extractor,
    "score": Scorer,
    "decide": Decider,
    "source": FaceSource,
    "model": Trainable,
}
