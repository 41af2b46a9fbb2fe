"""Every feature through each interface, at its usual size and at ten times that."""

import contextlib
import functools
import json
import multiprocessing
import os
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import biover
from benchmarks.peer import Peer
from benchmarks.speed.features import FEATURES, Job
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.measuring import Cost, command, heading, peak, row, timed
from biover.gallery import Enrolment

TURNS, ENOUGH_SECONDS = 9, 0.3


def run(names: Sequence[str], inputs: Inputs, scales: Sequence[int]) -> None:
    heading("Feature", "Sizes", "Through", "Usual", "Ten times", "Time grows")
    faults = []
    for name in names:
        try:
            _report(name, inputs, scales)
        except (biover.BioverError, RuntimeError) as error:
            error.add_note(f"in the rows of {name}")
            faults.append(error)
    if faults:
        raise ExceptionGroup("some features failed", faults)


def _report(name: str, inputs: Inputs, scales: Sequence[int]) -> None:
    labels = FEATURES[name].title, FEATURES[name].sizes
    for through, (usual, *larger) in _measure(name, inputs, scales):
        grown = (larger[0], f"{larger[0].seconds / usual.seconds:.1f}×") if larger else ("", "")
        row(*labels, through, usual, *grown)
        labels = ("", "")


def _measure(name: str, inputs: Inputs, scales: Sequence[int]) -> Iterator[tuple[str, list[Cost]]]:
    for job in (jobs := _jobs(name, inputs, scales)):
        _make_gallery(job, inputs)
    yield "Library", _in_child(_library, name, inputs, scales)
    yield "CLI", [_command(job) for job in jobs]
    if jobs[0].requests:
        yield "HTTP", [_http(job) for job in jobs]
    if jobs[0].peer:
        yield "OpenCV", _in_child(_peer, name, inputs, scales)


def _jobs(name: str, inputs: Inputs, scales: Sequence[int]) -> list[Job]:
    return [FEATURES[name].job(inputs, scale) for scale in scales]


def _in_child(route: Callable[..., list[Cost]], *arguments: object) -> list[Cost]:
    """A fresh process, for a peak of its own. The smaller size runs first, since a peak never falls."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(route, *arguments).result()


def _library(name: str, inputs: Inputs, scales: Sequence[int]) -> list[Cost]:
    jobs, costs = _jobs(name, inputs, [scales[0], *scales]), list[Cost]()
    system = biover.load(jobs[0].system)
    for job in jobs:
        with _workplace(job), biover.Gallery.open(system=system) as gallery:
            turn = functools.partial(_library_turn, job, gallery)
            costs.append(Cost(_warm_median(turn) if costs and job.repeatable else turn(), peak()))
    return costs[1:]  # the first only warmed the process


def _library_turn(job: Job, gallery: biover.Gallery) -> float:
    return timed(lambda: _require_verdict(getattr(job.library(gallery), "outcome", None)))


def _command(job: Job) -> Cost:
    with _workplace(job):
        return command(job.command)


def _http(job: Job) -> Cost:
    from benchmarks.service_client import Call, serving  # httpx would add to every child's memory

    with _workplace(job) as folder:
        others = _children()
        with serving(folder) as service:

            def send(call: Call) -> None:
                _require_answer(*service.send(call))

            def turn() -> float:
                requests = job.requests() if job.requests else []
                calls = [service.prepare(line, **content) for line, content in requests]
                return sum(timed(functools.partial(send, call)) for call in calls)

            (server,) = _children() - others
            return Cost(_warm_median(turn), peak(server))


def _peer(name: str, inputs: Inputs, scales: Sequence[int]) -> list[Cost]:
    peer = Peer()
    peer.embed(inputs.photo(0))
    # Converting the models took more memory than some jobs do. This starts the peak again.
    Path("/proc/self/clear_refs").write_text("5")
    work = [job.peer(peer) for job in _jobs(name, inputs, scales) if job.peer]
    return [Cost(_warm_median(functools.partial(timed, one)), peak()) for one in work]


def _warm_median(turn: Callable[[], float]) -> float:
    turn()  # either side's first picture of a new size reshapes its network
    times = [turn()]
    while len(times) < TURNS and sum(times) < ENOUGH_SECONDS:
        times.append(turn())
    return statistics.median(times)


def _require_answer(status: int, body: bytes) -> None:
    if status >= 300:
        raise RuntimeError(f"the service answered {status}: {body!r}")
    _require_verdict(json.loads(body).get("outcome") if body.startswith(b"{") else None)


def _require_verdict(outcome: object) -> None:
    if outcome == biover.Outcome.INCONCLUSIVE:
        raise RuntimeError("the verdict is inconclusive, so its time means nothing")


def _children() -> set[str]:
    return set(Path(f"/proc/self/task/{os.getpid()}/children").read_text().split())


def _gallery_file(job: Job) -> Path:
    return Path(f"{job.system}-{job.enrolled}.db").absolute()


def _make_gallery(job: Job, inputs: Inputs) -> None:
    if not (path := _gallery_file(job)).exists():
        system = biover.load(job.system)
        enrolment = Enrolment.of(system, [system.portrait(inputs.passport(0))], [""], keep=True)
        with biover.Gallery.open(path, system, create=True) as gallery:
            for id in range(job.enrolled):
                gallery.store(str(id), enrolment)


@contextlib.contextmanager
def _workplace(job: Job) -> Iterator[Path]:
    """Work in a new folder, with the job's own copy of its gallery."""
    original = _gallery_file(job)
    with tempfile.TemporaryDirectory(dir=original.parent) as name, contextlib.chdir(name):
        shutil.copyfile(original, gallery := Path(name, "gallery.db"))
        os.environ.update(BIOVER_GALLERY=str(gallery), BIOVER_TOKENS=str(Path(name, "tokens")))
        yield Path(name)
