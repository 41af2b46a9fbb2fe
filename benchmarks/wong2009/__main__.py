"""Reproduce the paper's figures on London and Pointing'04, in three folds by person, and go past them."""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.data import rows, write_list
from benchmarks.labels import with_landmarks
from benchmarks.reporting import table
from benchmarks.wong2009.ablation import ablation
from benchmarks.wong2009.charts import Columns, draw_charts, draw_faces
from benchmarks.wong2009.folds import fold_scores, folds
from benchmarks.wong2009.protocol import Scores, aligned, figure_6
from benchmarks.wong2009.synthesis import Views
from biover import Example, Sample
from biover.media.lists import read_samples
from biover_plugins.wong.regression import Settings

ANGLES = (15, 30, 40, 60)
DATASETS = ("london", "pointing04")


def samples(cache: Path) -> list[Sample]:
    if not (path := cache / "wong2009-faces.csv").exists():
        index = [row for name in DATASETS for row in rows(name) if abs(int(row["yaw"])) <= 60]
        write_list(path, (with_landmarks(row) for row in index if abs(int(row.get("pitch", 0))) <= 15))
    return read_samples(path)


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
        table(
            "Past the paper, on London. EER (%)", ablation([one for one in listed if "london" in one.subject])
        )


if __name__ == "__main__":
    main()
