"""`scores.csv`: a row for every comparison, failures too, with the columns that bob.bio.base reads."""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic_core import to_json

from biover.evaluation.comparisons import Comparisons
from biover.evaluation.trials import Entry, Trials
from biover.media.lists import csv_cells
from biover.types.faces import Floats
from biover.types.verdict import Outcome

COLUMNS = (
    *("probe_key", "probe_template_id", "probe_subject_id", "bio_ref_template_id", "bio_ref_subject_id"),
    *("score", "fmr", "log10_lr", "outcome", "reason"),
)


def score_lines(trials: Trials, table: Comparisons) -> Iterator[str]:
    """The header, then the rows of one probe at a time."""
    own = [column for column in trials.columns if any(entry[0].labels[column] for entry in trials.references)]
    yield csv_cells(_header(trials.columns, own)) + "\n"
    ids = [csv_cells([entry[0].subject] * 2) for entry in trials.references]
    labels = [_labels(entry, own) + "\n" for entry in trials.references]
    failed = {
        row: _verdict(Outcome.INCONCLUSIVE, why) for row, why in enumerate(table.references.reasons) if why
    }
    for column, probe in enumerate(trials.probes):
        start = csv_cells(["|".join(sample.key for sample in probe), f"probe-{column + 1}", probe[0].subject])
        numbers = (_texts(values[:, column]) for values in (table.score, table.fmr, table.log10_lr))
        verdicts, more = _verdicts(table, column, failed), _labels(probe, trials.columns)
        yield "".join(
            [
                f"{start},{who},{score},{fmr},{lr},{verdict}{more}{end}"
                for who, score, fmr, lr, verdict, end in zip(ids, *numbers, verdicts, labels, strict=True)
            ]
        )


def _header(probe_columns: Sequence[str], reference_columns: Sequence[str]) -> list[str]:
    header = list(COLUMNS)
    for name in (*probe_columns, *(f"bio_ref_{column}" for column in reference_columns)):
        while name in header:
            name = f"list_{name}"
        header.append(name)
    return header


def _labels(entry: Entry, columns: Sequence[str]) -> str:
    return csv_cells(["", *(entry[0].labels[column] for column in columns)])


def _texts(values: Floats) -> list[str]:
    """Each value exactly, several times faster than `repr` gives it."""
    return to_json(values.tolist()).decode()[1:-1].replace("NaN", "nan").split(",")


def _verdict(outcome: Outcome, reason: str = "") -> str:
    return csv_cells([outcome.value, reason])


def _verdicts(table: Comparisons, column: int, failed: dict[int, str]) -> list[str]:
    doubt = table.probes.reasons[column]
    verdicts = [_verdict(Outcome.INCONCLUSIVE, doubt) if doubt else _NO_MATCH] * len(table.score)
    for row in [] if doubt else np.flatnonzero(table.inconclusive[:, column]).tolist():
        verdicts[row] = _WITHHELD
    for row in np.flatnonzero(table.matches[:, column]).tolist():
        verdicts[row] = _MATCH
    for row, verdict in failed.items():
        verdicts[row] = verdict
    return verdicts


_MATCH, _NO_MATCH = _verdict(Outcome.MATCH), _verdict(Outcome.NO_MATCH)
_WITHHELD = _verdict(Outcome.INCONCLUSIVE, "the score is borderline, or a check refused the best face")
