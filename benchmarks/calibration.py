"""Whether a system's stated false match rate holds, on people that it was not calibrated on.

python -m benchmarks.calibration [--config SYSTEM] [--probes N] [--cache DIR]
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import biover
from benchmarks import trials
from biover.evaluation.comparisons import Comparisons
from biover.evaluation.evaluating import Evaluation, evaluate
from biover.evaluation.groups import splits
from biover.evaluation.summary import Estimate
from biover.evaluation.wording import interval, percent


def by_condition(evaluation: Evaluation) -> None:
    outcomes = "Holders accepted | Holders told no match | Strangers told no match"
    print(f"| Probes | FAR | Stated 1% or less | {outcomes} | EER | Cllr | Minimum Cllr |")
    print("|---|---|---|---|---|---|---|---|---|")
    split = next(split for split in splits(evaluation.trials) if split.column == "condition")
    summaries = next(one.groups for one in evaluation.breakdowns if one.column == "condition")
    for group in split.groups:
        table, figures = (
            evaluation.comparisons.among(group.references, group.probes),
            summaries[group.name].figures,
        )
        rates = (
            stated(table, 0.01),
            1 - figures["frr"].value,
            *(
                float(np.mean(~(table.matches | table.inconclusive)[side]))
                for side in (table.mated, ~table.mated)
            ),
            figures["eer"].value,
        )
        costs = (f"{figures[name].value:.2f}" for name in ("cllr", "min_cllr"))
        _row([group.name, _with_interval(figures["far"]), *map(percent, rates), *costs])


def stated(table: Comparisons, rate: float) -> float:
    """The share of all strangers' attempts, failed ones too, that were given this FMR or less."""
    return float(np.mean(table.fmr[~table.mated] <= rate))


def _with_interval(rate: Estimate) -> str:
    return f"{percent(rate.value)} ({interval('', rate)})"


def _row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", default="default")
    parser.add_argument("--probes", type=int, help="at most this many photos of a person in each view")
    parser.add_argument("--cache", type=Path, help="where to keep the simulated probes between runs")
    arguments = parser.parse_args()
    system = biover.load(arguments.config)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.cache or Path(scratch)
        print(f"{system.name} at a target FMR of {percent(system.target_fmr)}; small probes are simulated\n")
        by_condition(evaluate(system, trials.cfp(folder, "test", probes=arguments.probes)))


if __name__ == "__main__":
    main()
