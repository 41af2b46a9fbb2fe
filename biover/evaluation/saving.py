"""Writing the results of an evaluation."""

import json
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from biover.errors import InputError
from biover.evaluation.evaluating import Evaluation
from biover.evaluation.report import report
from biover.evaluation.score_file import score_lines
from biover.storage.folders import safe_name, staged
from biover.toolkit.progress_bars import progress


def save_evaluations(folder: str | PathLike[str], *evaluations: Evaluation) -> None:
    """Write `scores.csv`, `metrics.json` and `report.html`.

    Several evaluations of one list share the report, and each has a subfolder for its other two files.
    """
    if len({evaluation.trials.path.resolve() for evaluation in evaluations}) != 1:
        raise InputError("a report takes one or more evaluations of the same trial list")
    named = dict(zip(_nms([evaluation.system.name for evaluation in evaluations]), evaluations, strict=True))
    with staged(Path(folder)) as draft:
        for name, evaluation in named.items():
            _save_one(draft / name if len(named) > 1 else draft, evaluation)
        (draft / "report.html").write_text(report(named), encoding="utf-8")


def _save_one(folder: Path, evaluation: Evaluation) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "metrics.json").write_text(json.dumps(evaluation.as_dict(), indent=2) + "\n")
    lines = score_lines(evaluation.trials, evaluation.comparisons)
    with (folder / "scores.csv").open("w", encoding="utf-8", newline="") as file:
        file.writelines(progress(lines, "Writing scores", len(evaluation.trials.probes) + 1))


def _nms(names: Sequence[str]) -> list[str]:
    """Names that are safe as folders, and differ even where letter case does not count."""
    chosen: list[str] = []
    for name in names:
        candidate = stem = safe_name(name)
        number = 1
        while candidate.lower() in map(str.lower, chosen):
            number += 1
            candidate = f"{stem}-{number}"
        chosen.append(candidate)
    return chosen
