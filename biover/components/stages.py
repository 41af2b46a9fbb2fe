"""The stages, in the order that data meets them. Configs, saved files and reuse of state follow this."""

from collections.abc import Mapping
from dataclasses import dataclass

from biover.components import contracts
from biover.components.hooks import Stage


@dataclass(frozen=True)
class StageInfo:
    protocol: type
    place: tuple[str, ...] = ()  # its keys in a config; empty if it is only ever a parameter
    many: bool = False  # a config gives a list of them
    cumulative: bool = False  # that list is added to the one that the config extends
    default: str | None = None  # the component, if the config names none
    implied: bool = False  # while it is the default one, unchanged, it is neither saved nor fingerprinted
    fingerprinted: bool = True
    calibrated: bool = False  # `calibrate` teaches it and not `train`, and a system loads without its state
    learns_from: tuple[Stage, ...] = ()  # its state stays valid while these stages are unchanged

    @property
    def required(self) -> bool:
        return not (self.many or self.default)


_SCORING: tuple[Stage, ...] = ("detect", "align", "portrait", "track", "augment", "extract", "score")

STAGES: Mapping[Stage, StageInfo] = {
    "detect": StageInfo(contracts.Detector, ("preprocess", "detect")),
    "align": StageInfo(contracts.Aligner, ("preprocess", "align")),
    "portrait": StageInfo(
        contracts.PortraitFinder, ("preprocess", "portrait"), default="passport", implied=True
    ),
    "track": StageInfo(contracts.Tracker, ("preprocess", "track"), default="motion", implied=True),
    "augment": StageInfo(contracts.Augmenter, ("augment",), many=True, learns_from=("align",)),
    "extract": StageInfo(contracts.Extractor, ("extract",), learns_from=("align",)),
    "score": StageInfo(contracts.Scorer, ("score",), learns_from=("align", "extract")),
    "check": StageInfo(
        contracts.Checker,
        ("check",),
        many=True,
        cumulative=True,
        default="suitability",
        fingerprinted=False,
        learns_from=("align",),
    ),
    "normalise": StageInfo(
        contracts.Normaliser,
        ("normalise",),
        default="cohort",
        fingerprinted=False,
        calibrated=True,
        learns_from=_SCORING,
    ),
    "decide": StageInfo(
        contracts.Decider,
        ("decide",),
        default="by_condition",
        fingerprinted=False,
        calibrated=True,
        learns_from=(*_SCORING, "normalise"),
    ),
    "source": StageInfo(contracts.FaceSource),
    "model": StageInfo(contracts.Trainable),
}

#: The stages that a config places.
PIPELINE: Mapping[Stage, StageInfo] = {stage: info for stage, info in STAGES.items() if info.place}
