"""Reproduce the paper's figures on London and Pointing'04, in three folds by person, and go past them."""

import argparse
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.data import FOLDS, rows, write_list
from benchmarks.labels import with_landmarks
from benchmarks.wong2009.charts import Columns, draw_charts, draw_faces
from benchmarks.wong2009.protocol import Scores, aligned, figure_6, fit, paper, table, turning, yaw
from benchmarks.wong2009.synthesis import Views
from biover import Example, Sample, load
from biover.lists import read_samples
from biover.pipeline import Pipeline
from biover_plugins.wong.regression import Settings

ANGLES = (15, 30, 40, 60)
DATASETS = ("london", "pointing04")


def samples(cache: Path) -> list[Sample]:
    if not (path := cache / "wong2009-faces.csv").exists():
        index = [row for name in DATASETS for row in rows(name) if abs(int(row["yaw"])) <= 60]
        write_list(path, (with_landmarks(row) for row in index if abs(int(row.get("pitch", 0))) <= 15))
    return read_samples(path)


def fold_scores(pipeline: Pipeline, test: Sequence[Example], dataset: str, multi_angle: bool) -> Scores:
    """London: neutral frontals against smiling photos. Pointing'04: the first series against the second."""
    people = [one for one in test if one.sample.subject.startswith(dataset)]
    probes = [
        one
        for one in people
        if {"smiling", "2"} & {one.sample.labels[key] for key in ("expression", "series")}
    ]
    references = [one for one in people if one not in probes and not (yaw(one) or one.sample.number("pitch"))]
    return Scores.of(pipeline, references, probes, multi_angle)


def folds(examples: Sequence[Example], **changes: Any) -> list[tuple[Pipeline, list[Example]]]:
    """For each fold, a system fitted to the others, and the fold's own faces."""
    tests = [[one for one in examples if one.sample.number("fold") == fold] for fold in range(FOLDS)]
    return [(fit(paper(**changes), [one for one in examples if one not in test]), test) for test in tests]


def verification(examples: Sequence[Example]) -> dict[str, Columns]:
    systems = folds(examples)
    return {
        name: figure_6(
            *(Scores.pooled([fold_scores(*one, name, multi) for one in systems]) for multi in (False, True))
        )
        for name in DATASETS
    }


def mse(
    views: dict[int, Views], across: str, places: Sequence[float], settings: Sequence[Settings]
) -> Columns:
    lines = {
        f"±{angle}°": [(views[-angle].reduction(one) + views[angle].reduction(one)) / 2 for one in settings]
        for angle in ANGLES
    }
    return {across: places, **lines}


def local_pca(views: Views) -> Columns:
    counts = [4, 9, 16, 25]
    dct = [views.reduction(Settings(overlap=0.75, coefficients=count)) for count in counts]
    pca = [views.reduction(Settings(overlap=0.75, coefficients=count, basis="pca")) for count in counts]
    return {"Coefficients": counts, "DCT": dct, "Local PCA": pca}


def steps(london: Sequence[Sample]) -> Columns:
    """Each change on top of the last, except those in brackets."""
    by_eyes = aligned(london)
    upright = [_as_labelled(one) for one in aligned(london, load("embedded").pipeline.aligner.instance)]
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


def reproduce(examples: Sequence[Example], out: Path) -> None:
    views = {side * angle: Views.of(examples, 0, side * angle) for angle in ANGLES for side in (-1, 1)}
    overlaps, counts = (0, 0.25, 0.5, 0.75, 0.875), (1, 4, 9, 16, 25, 36, 64)
    by_overlap = mse(
        views, "Overlap (%)", [100.0 * x for x in overlaps], [Settings(overlap=x) for x in overlaps]
    )
    by_share = mse(views, "Kept (%)", [x / 0.64 for x in counts], [Settings(coefficients=x) for x in counts])
    rates = verification(examples)
    panels = {
        "Figure 2: overlap": ("Reduction in MSE (%)", by_overlap),
        "Figure 4: DCT coefficients": ("Reduction in MSE (%)", by_share),
        "Figure 6 on London": ("EER (%)", rates["london"]),
        "Figure 6 on Pointing'04": ("EER (%)", rates["pointing04"]),
    }
    for title, (unit, columns) in panels.items():
        table(f"{title}. {unit}", columns)
    returning = {angle: Views.of(examples, angle, 0) for angle in ANGLES}
    reductions = [one.reduction(Settings()) for one in returning.values()]
    table("Section 3: a frontal from a side view", {"Yaw": ANGLES, "Reduction in MSE (%)": reductions})
    table("The outlook, at +40° and 75% overlap. Reduction in MSE (%)", local_pca(views[40]))
    out.mkdir(parents=True, exist_ok=True)
    draw_charts(out / "wong2009-charts.png", panels)
    draw_faces(out / "wong2009-faces.jpg", views[40], returning[40])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--out", type=Path, default=Path("build/wong2009"), help="the folder for the pictures"
    )
    parser.add_argument("--cache", type=Path, help="where to keep the landmarks between runs")
    parser.add_argument("--only", choices=("paper", "past"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        listed = samples(arguments.cache or Path(scratch))
    print(f"{sum(one.landmarks is not None for one in listed)} of {len(listed)} photos have landmarks.")
    if arguments.only != "past":
        reproduce(aligned(listed), arguments.out)
    if arguments.only != "paper":
        table("Past the paper, on London. EER (%)", steps([one for one in listed if "london" in one.subject]))


main()
