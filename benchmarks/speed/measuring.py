"""Clocks and memory gauges. They need Linux."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

# A process's ru_maxrss starts at its parent's, so a command is started by this small one.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_maxrss * 1024, os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak: float  # resident bytes of the whole process

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.peak / 1e6:,.0f} MB"


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.{int(seconds < 0.1)}f} ms"


def timed(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def peak(process: str = "self") -> float:
    """The most that a running process has held."""
    return 1024 * int(Path("/proc", process, "status").read_text().partition("VmHWM:")[2].split()[0])


def command(arguments: Sequence[object]) -> Cost:
    """One whole run of `biover`. An error, or an inconclusive verdict, must not pass for speed."""
    line = [str(Path(sys.executable).with_name("biover")), *map(str, arguments)]
    done = subprocess.run(
        [sys.executable, "-Sc", _LAUNCHER, *line], capture_output=True, text=True, check=True
    )
    seconds, most, status = map(float, done.stdout.split())
    if status not in (0, 1):
        raise RuntimeError(f"{' '.join(line)} left with status {status:.0f}: {done.stderr}")
    return Cost(seconds, most)


def heading(*columns: str) -> None:
    print()
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
