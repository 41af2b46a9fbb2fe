"""Writing the results of an evaluation."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from biover.errors import InputError
from biover.evaluation.differences import contests
from biover.evaluation.evaluating import FORMAT, Evaluation
from biover.evaluation.outputs import replacing
from biover.evaluation.score_file import score_lines
from biover.extras import require_extra
from biover.storage.folders import safe_name
from biover.toolkit.progress_bars import progress

_METRICS, _SCORES, _COMPARISON = "metrics.json", "scores.csv", "comparison.json"


def save_evaluations(folder: str | PathLike[str], *evaluations: Evaluation) -> None:
    """Write `scores.csv`, `metrics.json` and `report.html`, in place of an earlier run's files.

    Several evaluations of one list share the report and `comparison.json`, and each has a subfolder.
    """
    require_extra("evaluate")
    from biover.evaluation.report import report

    if not evaluations:
        raise InputError("a report takes one or more evaluations of the same trial list")
    named = by_name(evaluations)
    differences = contests(named)
    with replacing(Path(folder), _earlier_files(Path(folder))) as draft:
        for name, evaluation in named.items():
            _save_one(draft / name if differences else draft, evaluation)
        if differences:
            compared = [contest.as_dict() for contest in differences]
            _write_json(
                draft / _COMPARISON, {"format": FORMAT, "systems": list(named), "differences": compared}
            )
        (draft / "report.html").write_text(report(named, differences), encoding="utf-8")


def by_name(evaluations: Sequence[Evaluation]) -> dict[str, Evaluation]:
    """Under names that are safe as folders, and differ even where letter case does not count."""
    named: dict[str, Evaluation] = {}
    for evaluation in evaluations:
        candidate = stem = safe_name(evaluation.system.name)
        number = 1
        while candidate.lower() in map(str.lower, named):
            number += 1
            candidate = f"{stem}-{number}"
        named[candidate] = evaluation
    return named


def _save_one(folder: Path, evaluation: Evaluation) -> None:
    folder.mkdir(exist_ok=True)
    _write_json(folder / _METRICS, evaluation.as_dict())
    lines = score_lines(evaluation.trials, evaluation.comparisons)
    with (folder / _SCORES).open("w", encoding="utf-8", newline="") as file:
        file.writelines(progress(lines, "Writing scores", len(evaluation.trials.probes) + 1))


def _write_json(path: Path, data: Mapping[str, Any]) -> None:
    path.write_text(json.dumps(data, indent=2) + "\n")


def _earlier_files(folder: Path) -> list[Path]:
    """Only those that an earlier run's own JSON vouches for. A subfolder with a report is another run."""
    names = _saved(folder / _COMPARISON, "systems") or []
    below = [folder / safe_name(name) for name in names]
    places = [folder, *(place for place in below if not (place / "report.html").exists())]
    ours = [place for place in places if _saved(place / _METRICS, "fingerprint")]
    return [place / name for place in ours for name in (_METRICS, _SCORES)] + [folder / _COMPARISON] * bool(
        names
    )


def _saved(path: Path, key: str) -> Any:
    with suppress(OSError, ValueError, TypeError, KeyError):
        data = json.loads(path.read_bytes())
        return data["format"] and data[key]
    return None
