"""`report.html`: one page, with nothing to fetch and nothing to run."""

import datetime
import functools
import importlib.metadata
from collections.abc import Mapping

import jinja2
import numpy as np
import yaml

from biover.evaluation import plots, wording
from biover.evaluation.evaluating import Evaluation
from biover.evaluation.resampling import DRAWS
from biover.verification.decision import UNCALIBRATED

MAX_FAILURES_SHOWN = 200


def report(evaluations: Mapping[str, Evaluation]) -> str:
    """The page for named evaluations of one trial list."""
    first = next(iter(evaluations.values()))
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(
        evaluations=evaluations,
        calibrated={
            name: evaluation
            for name, evaluation in evaluations.items()
            if not np.isnan(evaluation.comparisons.fmr).all()
        },
        breakdowns=[
            dict(zip(evaluations, same_column, strict=True))
            for same_column in zip(
                *(evaluation.breakdowns for evaluation in evaluations.values()), strict=True
            )
        ],
        first=first,
        trials=first.trials,
        picture=functools.partial(plots.picture, simulated=first.trials.simulated),
        plots=plots,
        wording=wording,
        pick=lambda chosen, part: {name: getattr(evaluation, part) for name, evaluation in chosen.items()},
        failures={name: _failures(evaluation) for name, evaluation in evaluations.items()},
        shown=MAX_FAILURES_SHOWN,
        configs={
            name: yaml.safe_dump(
                evaluation.system.pipeline.config(evaluation.target_fmr),
                sort_keys=False,
                default_flow_style=None,
            )
            for name, evaluation in evaluations.items()
        },
        draws=DRAWS,
        version=importlib.metadata.version("biover"),
        date=datetime.date.today().isoformat(),
    )


def _failures(evaluation: Evaluation) -> list[tuple[str, str, str, str]]:
    """The role, subject, path and reason of each reference or probe that supported no answer."""
    trials, table = evaluation.trials, evaluation.comparisons
    return [
        (role, entry[0].subject, entry[0].key, reason)
        for role, entries, side in (
            ("reference", trials.references, table.references),
            ("probe", trials.probes, table.probes),
        )
        for entry, reason in zip(entries, side.reasons, strict=True)
        if reason and reason != UNCALIBRATED.reason
    ]
