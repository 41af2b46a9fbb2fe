"""One job over many items, on every local core or on a Dask cluster."""

import functools
import itertools
import logging
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, TypeVar

from biover.errors import BioverError, InputError
from biover.extras import require_extra
from biover.loading.systems import load
from biover.toolkit.threads import AHEAD, in_order, map_threads
from biover.verification.system import System

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH = 16  # items in one Dask task, which costs a few milliseconds of its own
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
    if scheduler is None:
        return map_threads(functools.partial(job, system), items)
    return _on_dask(job, system, items, scheduler)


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
            for results in in_order(tasks, AHEAD * max(threads, 8)):
                yield from results
        except KilledWorker:
            raise BioverError("one task has killed several Dask workers; see their logs") from None


def _connect(address: str) -> Any:
    require_extra("dask")
    from distributed import Client

    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address!r} ({error}); give its address as tcp://HOST:PORT"
        ) from None


def _take(items: Iterator[Item]) -> list[Item]:
    return list(itertools.islice(items, BATCH))


_load_once = functools.lru_cache(maxsize=2)(load)


def _run(job: Callable[[System, Item], Result], batch: list[Item], saved: bytes) -> list[Result]:
    return [job(_load_once(saved), item) for item in batch]
