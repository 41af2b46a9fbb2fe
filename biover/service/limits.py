"""How much the service takes on."""

import math
import time
from dataclasses import dataclass, field

from biover.toolkit.threads import thread_count


@dataclass(frozen=True)
class Limits:
    megabytes: int = 256  # of one request, all its files together
    rate: float = 200.0  # requests a second, for each token
    workers: int = field(default_factory=thread_count)  # requests at once
    queue: int = 32  # requests that may be uploading or waiting, besides
    stall: float = 30.0  # seconds for which an upload may fall silent
    seconds: float = 120.0  # that one request may wait and be worked on
    head_seconds: float = 10.0  # in which a request's head must arrive
    upload_rate: float = 50_000  # bytes a second that an upload must keep up, after `stall` seconds


class TokenBucket:
    """A rate limiter that holds one second's requests, and never less than one."""

    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._left = self._capacity = max(rate, 1)
        self._when = time.monotonic()

    def spend(self) -> int:
        """Take one request and return 0, or return the seconds to wait."""
        now = time.monotonic()
        self._left = min(self._left + (now - self._when) * self._rate, self._capacity)
        self._when = now
        if self._left < 1:
            return math.ceil((1 - self._left) / self._rate)
        self._left -= 1
        return 0
