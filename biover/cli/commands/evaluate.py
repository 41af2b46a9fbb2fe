import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import biover
from biover.cli import bulk, options

if TYPE_CHECKING:
    from biover import Evaluation

app = typer.Typer()


@app.command()
def evaluate(
    trials: bulk.Trials,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For scores.csv, metrics.json and report.html.")],
    configs: Annotated[
        list[str] | None,
        typer.Option(
            "--config", "-c", metavar="SYSTEM", help="Repeat it to compare systems. [default: default]"
        ),
    ] = None,
    fmr: options.Fmr = None,
    scheduler: bulk.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Measure error rates: every probe of a list meets every reference."""
    from biover.storage import folders

    folders.nearest_folder(out)
    options.spare([trials], out / "scores.csv", "--out")
    systems, target = [biover.load(config) for config in configs or ["default"]], options.rate(fmr)
    for system in systems:  # so that no system's fault waits for another's long run
        system.decide([], [], fmr=target)
    results = [biover.evaluate(system, trials, fmr=target, scheduler=scheduler) for system in systems]
    biover.save_evaluations(out, *results)
    if as_json:
        print(json.dumps({"out": str(out), "systems": [result.as_dict() for result in results]}))
    else:
        print(*map(_describe, results), sep="\n")
        print(f"Wrote {out / 'report.html'}, with the scores and metrics.")


def _describe(result: "Evaluation") -> str:
    from biover.evaluation.wording import figure_lines

    counts = result.overall.counts
    heading = (
        f"{result.system.name} at a target FMR of {100 * result.target_fmr:g}%: {counts['references']:,} "
        f"references, {counts['probes']:,} {'simulated ' * result.trials.simulated}probes"
    )
    return "\n".join([heading, *figure_lines(result.overall)])
