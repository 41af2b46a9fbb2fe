"""One job over many items, on every local core or on a Dask cluster."""

import functools
import itertools
import logging
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from biover.errors import BioverError, InputError
from biover.loading import load
from biover.system import System

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH = 16  # items in one Dask task, which costs a few milliseconds of its own
THREADS = 2  # for each core: while one waits for the interpreter, the other has a network running
AHEAD = 4  # tasks in hand for each thread, so that one slow item leaves none idle
CONNECT_SECONDS = 10

log = logging.getLogger(__name__)


def map_items(
    job: Callable[[System, Item], Result],
    system: System,
    items: Iterable[Item],
    *,
    scheduler: str | None = None,
) -> Generator[Result, None, None]:
    """Yield `job(system, item)` for each item, in order, holding only a few at a time.

    What `job` raises is raised here, so a job returns the failures that must not stop the rest. On a cluster,
    `job` must be importable, paths must mean the same on every worker, and an item may be run twice.
    """
    return _on_threads(job, system, items) if scheduler is None else _on_dask(job, system, items, scheduler)


def _on_threads(
    job: Callable[[System, Item], Result], system: System, items: Iterable[Item]
) -> Generator[Result, None, None]:
    from joblib import cpu_count  # unlike the standard library's, it heeds a container's quota

    pool = ThreadPoolExecutor(threads := THREADS * cpu_count())
    try:
        yield from _in_order((pool.submit(job, system, item) for item in items), AHEAD * threads)
    finally:
        pool.shutdown(cancel_futures=True)


def _on_dask(
    job: Callable[[System, Item], Result], system: System, items: Iterable[Item], address: str
) -> Generator[Result, None, None]:
    with _connect(address) as client:
        from distributed import KilledWorker

        if not (threads := sum(client.nthreads().values())):
            log.warning("the scheduler at %s has no workers yet; waiting for one", address)
        # Scattered data would die with the worker that holds it; the result of a task is made again.
        saved = client.submit(bytes, system.to_bytes(), pure=False)
        batches = iter(functools.partial(_take, iter(items)), [])
        tasks = (client.submit(functools.partial(_run, job, batch), saved, pure=False) for batch in batches)
        try:
            for results in _in_order(tasks, AHEAD * max(threads, 8)):
                yield from results
        except KilledWorker:
            raise BioverError("one task has killed several Dask workers; see their logs") from None


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask; run `pip install distributed`") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address!r} ({error}); give its address as tcp://HOST:PORT"
        ) from None


def _in_order(futures: Iterator[Any], ahead: int) -> Iterator[Any]:
    pending = deque(itertools.islice(futures, ahead))
    while pending:
        result = pending.popleft().result()
        pending.extend(itertools.islice(futures, 1))
        yield result


def _take(items: Iterator[Item]) -> list[Item]:
    return list(itertools.islice(items, BATCH))


_load_once = functools.lru_cache(maxsize=2)(load)


def _run(job: Callable[[System, Item], Result], batch: list[Item], saved: bytes) -> list[Result]:
    return [job(_load_once(saved), item) for item in batch]
