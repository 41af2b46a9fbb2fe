"""Past the paper: what each change gains, one on top of another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from benchmarks.wong2009.charts import Columns
from benchmarks.wong2009.folds import fold_scores, folds
from benchmarks.wong2009.protocol import Scores, aligned, turning, yaw
from biover import Example, Sample, load


def ablation(london: Sequence[Sample]) -> Columns:
    """Each change on top of the last, except those in brackets."""
    by_eyes = aligned(london)
    upright = [_as_labelled(one) for one in aligned(london, load("classical").pipeline.aligner.instance)]
    better = {"ridge": 0.3, "mirror": True}
    follow = better | {"follow": True, "detail": 1, "overlap": 0.5}
    cohort = {"score": {"use": "gmm_join", "multi_angle": True}}
    local = {"extract": {"use": "local_cca"}, "score": cohort["score"] | {"variance": 0.05}}
    ladder: dict[str, tuple[list[Example], dict[str, Any], dict[str, Any]]] = {
        "The paper's multi-angle model": (by_eyes, {}, {}),
        "(Local PCA in place of the DCT, at 75% overlap)": (by_eyes, {"basis": "pca", "overlap": 0.75}, {}),
        "Ridge, and mirrored pairs": (by_eyes, better, {}),
        "Blocks that follow the motion, and keep their detail": (by_eyes, follow, {}),
        "A multi-angle impostor model": (by_eyes, follow, cohort),
        "Alignment by eyes and mouth": (upright, follow, cohort),
        "(Even light)": (upright, follow, cohort | {"extract": {"use": "pca", "even_light": True}}),
        "Local features and CCA in place of PCA": (upright, follow | {"ridge": 3}, local),
        "(The same with views that are almost only moved)": (upright, follow | {"ridge": 1000}, local),
    }
    results = []
    for examples, options, changes in ladder.values():
        systems = folds(examples, augment=turning([-40, 40], **options), **changes)
        results.append(Scores.pooled([fold_scores(*one, "london", True) for one in systems]))
    return {
        "Step": list(ladder),
        "Frontal": [one.eer(0) for one in results],
        "Three-quarter": [one.eer(-40, 40) for one in results],
        "Pooled": [one.eer() for one in results],
    }


def _as_labelled(example: Example) -> Example:
    """The aligner learnt its yaw from two of the folds, so the label takes its place."""
    condition = replace(example.face.condition, yaw=yaw(example))
    return Example(example.sample, replace(example.face, condition=condition))
