"""Timing a job, and printing figures as Markdown."""

import statistics
import time
import timeit
from collections.abc import Callable, Iterable, Mapping, Sequence


def milliseconds(job: Callable[[], object], repeats: int) -> float:
    """The median CPU time."""
    return 1000 * statistics.median(timeit.repeat(job, number=1, repeat=repeats, timer=time.process_time))


def table(title: str, columns: Mapping[str, Sequence[object]]) -> None:
    print_rows(title, [list(columns), *zip(*columns.values(), strict=True)])


def print_rows(title: str, rows: Iterable[Sequence[object]]) -> None:
    """The first row is the header. Floats get one decimal."""
    header, *body = rows
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *body):
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
