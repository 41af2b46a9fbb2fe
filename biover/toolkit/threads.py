"""One job over many items, on every core."""

import itertools
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS_PER_CORE = 2  # while one waits for the interpreter, the other has a network running
AHEAD = 4  # tasks in hand for each thread, so that one slow item leaves none idle


def thread_count() -> int:
    from joblib import cpu_count  # unlike the standard library's, it heeds a container's quota

    return THREADS_PER_CORE * cpu_count()


def map_threads(job: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
    """Yield `job(item)` for each item, in order, holding only a few at a time."""
    threads = thread_count()
    pool = ThreadPoolExecutor(threads)
    try:
        yield from in_order((pool.submit(job, item) for item in items), AHEAD * threads)
    finally:
        pool.shutdown(cancel_futures=True)


def in_order(futures: Iterator[Any], ahead: int) -> Iterator[Any]:
    """The futures' results, with `ahead` of them started at a time."""
    pending = deque(itertools.islice(futures, ahead))
    while pending:
        result = pending.popleft().result()
        pending.extend(itertools.islice(futures, 1))
        yield result
