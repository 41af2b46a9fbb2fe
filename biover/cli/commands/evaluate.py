import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import biover
from biover.cli import bulk, options

if TYPE_CHECKING:
    from biover import Evaluation
    from biover.evaluation.differences import Contest

app = typer.Typer()

EXIT_STATUS = {"meets": 0, "exceeds": 1, "undecided": 3}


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
    gate: Annotated[
        bool,
        typer.Option("--gate", help="Exit 1 if the target is exceeded, and 3 if it is not shown to be met."),
    ] = False,
    scheduler: bulk.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Measure error rates: every probe of a list meets every reference."""
    from biover.evaluation.differences import contests
    from biover.evaluation.findings import worst
    from biover.evaluation.saving import by_name
    from biover.storage import folders

    biover.require_extra("evaluate")  # before the long run
    folders.nearest_folder(out)
    options.spare([trials], out / "scores.csv", "--out")
    systems, target = [biover.load(config) for config in configs or ["default"]], options.rate(fmr)
    for system in systems:  # so that no system's fault waits for another's long run
        system.decide([], [], fmr=target)
    results = [biover.evaluate(system, trials, fmr=target, scheduler=scheduler) for system in systems]
    biover.save_evaluations(out, *results)
    named = by_name(results)
    status, differences = worst([result.finding.status for result in results]), contests(named)
    if as_json:
        answer = {
            "out": str(out),
            "status": status.value,
            "systems": [result.as_dict() for result in results],
            "differences": [contest.as_dict() for contest in differences],
        }
        print(json.dumps(answer))
    else:
        print(*map(_describe, named, results), *map(_compare, differences), sep="\n")
        print(f"Wrote {out / 'report.html'}, with the scores and metrics.")
    if gate:
        raise typer.Exit(EXIT_STATUS[status])


def _describe(name: str, result: "Evaluation") -> str:
    from biover.evaluation.sentences import grounds, headline
    from biover.evaluation.wording import figure_lines

    counts = result.overall.counts
    kind = "simulated probes" if result.trials.simulated else "probes"
    size = f"{counts['references']:,} references and {counts['probes']:,} {kind}"
    lines = _paragraph(f"{name}, on {size}: {headline(result.finding)}", grounds(result))
    return "\n".join([lines, *figure_lines(result.overall)])


def _compare(contest: "Contest") -> str:
    from biover.evaluation.sentences import margins, verdict

    return _paragraph(verdict(contest), margins(contest))


def _paragraph(heading: str, lines: list[str]) -> str:
    """A group's name comes from the list, and must not steer the terminal."""
    from biover.rendering.pages import printable

    return "\n  ".join(map(printable, [heading, *lines]))
