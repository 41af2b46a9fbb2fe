"""`report.html`: one page, for an auditor to read on a screen or to print."""

import functools
import math
from collections.abc import Mapping, Sequence

import numpy as np
import yaml

from biover.evaluation import plots, sentences, wording
from biover.evaluation.differences import Contest
from biover.evaluation.evaluating import Evaluation
from biover.evaluation.resampling import DRAWS
from biover.rendering.pages import render_page
from biover.verification.decision import UNCALIBRATED

MAX_FAILURES_SHOWN = 25


def report(evaluations: Mapping[str, Evaluation], contests: Sequence[Contest]) -> str:
    """The page for named evaluations of one trial list."""
    first = next(iter(evaluations.values()))
    columns = zip(*(evaluation.breakdowns for evaluation in evaluations.values()), strict=True)
    return render_page(
        "evaluation/report.html",
        evaluations=evaluations,
        contests=contests,
        calibrated={
            name: evaluation
            for name, evaluation in evaluations.items()
            if not np.isnan(evaluation.comparisons.fmr).all()
        },
        breakdowns=[dict(zip(evaluations, same_column, strict=True)) for same_column in columns],
        first=first,
        trials=first.trials,
        picture=functools.partial(plots.picture, simulated=first.trials.simulated),
        plots=plots,
        sentences=sentences,
        wording=wording,
        pick=lambda chosen, part: {name: getattr(evaluation, part) for name, evaluation in chosen.items()},
        unread=_failures(first, read=False),
        failures={name: _failures(evaluation, read=True) for name, evaluation in evaluations.items()},
        shown=MAX_FAILURES_SHOWN,
        configs={name: _config(evaluation) for name, evaluation in evaluations.items()},
        draws=DRAWS,
    )


def _config(evaluation: Evaluation) -> str:
    config = evaluation.system.pipeline.config(evaluation.target_fmr)
    compact = functools.partial(yaml.safe_dump, sort_keys=False, default_flow_style=True, width=math.inf)
    return "".join(f"{section}: {compact(content)}" for section, content in config.items())


def _failures(evaluation: Evaluation, read: bool) -> list[tuple[str, str, str, str]]:
    """The role, subject, path and reason of each reference or probe that supported no answer."""
    trials, table = evaluation.trials, evaluation.comparisons
    return [
        (role, entry[0].subject, entry[0].key, reason)
        for role, entries, side in (
            ("reference", trials.references, table.references),
            ("probe", trials.probes, table.probes),
        )
        for entry, reason, was_read in zip(entries, side.reasons, side.read, strict=True)
        if reason and reason != UNCALIBRATED.reason and was_read == read
    ]
