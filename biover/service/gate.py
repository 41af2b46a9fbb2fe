"""What a request must pass before its body is read: a token, its rate, its size, and room to wait in."""

import asyncio
import re
import time
from collections import Counter, defaultdict

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from biover.service.failures import failure
from biover.service.limits import Limits, TokenBucket
from biover.service.tokens import Grant, Tokens

# Whatever is not listed here needs a token, so a new route can't be left open by mistake.
_OPEN = re.compile(r"/(health|ready|metrics|openapi\.json|page/.*)?")
_VERIFYING = re.compile(r"POST /v1/(compare|subjects/.+/verify)|GET /v1/(system|access)")


class Gate:
    """ASGI middleware. It runs on the event loop alone, so its counts need no lock."""

    def __init__(self, app: ASGIApp, tokens: Tokens, limits: Limits) -> None:
        self.app, self.tokens, self.limits = app, tokens, limits
        self.buckets: dict[str, TokenBucket] = defaultdict(lambda: TokenBucket(limits.rate))
        self.admitted: Counter[str] = Counter()  # by token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        # Route by the path as it was sent, so that a %2F in an id is never taken for a separator.
        scope["path"] = scope["raw_path"].decode("latin-1")
        if _OPEN.fullmatch(scope["path"]):
            return await self.app(scope, receive, send)
        try:
            self._admit(scope, Headers(scope=scope))
        except HTTPException as refusal:
            return await failure(refusal.status_code, refusal.detail, refusal.headers)(scope, receive, send)
        name = scope["biover.grant"].name
        self.admitted[name] += 1
        try:
            await self.app(scope, self._watched(receive), send)
        finally:
            self.admitted[name] -= 1

    def _admit(self, scope: Scope, headers: Headers) -> None:
        grant = self._grant(headers)
        scope["biover.grant"] = grant
        if grant.verify_only and not _VERIFYING.fullmatch(f"{scope['method']} {scope['path']}"):
            raise HTTPException(403, "this token may only verify and compare; use one that may do more")
        self._check_size(int(headers.get("content-length", 0)))
        if wait := self.buckets[grant.name].spend():
            reason = f"this token is past its limit of {self.limits.rate:g} requests a second; slow down"
            raise HTTPException(429, reason, {"Retry-After": str(wait)})
        # Past one for each worker, a token takes no more places than it leaves free for the others.
        own, free = self.admitted[grant.name], self.limits.workers + self.limits.queue - self.admitted.total()
        if free <= 0 or own >= max(free, self.limits.workers):
            raise HTTPException(503, "the service is busy; try again shortly", {"Retry-After": "1"})

    def _grant(self, headers: Headers) -> Grant:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (grant := self.tokens.check(token.strip())):
            return grant
        reason = "the token is missing, wrong or revoked; send a valid one as `Authorization: Bearer TOKEN`"
        raise HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})

    def _check_size(self, size: int) -> None:
        if size > self.limits.megabytes << 20:
            raise HTTPException(
                413, f"the upload is past the limit of {self.limits.megabytes} MB; send a shorter clip"
            )

    def _watched(self, receive: Receive) -> Receive:
        """A chunked body states no size, and a silent or slow client would keep its place for ever."""
        size, start, whole = 0, time.monotonic(), False

        async def watch() -> Message:
            nonlocal size, whole
            if whole:  # only the client's leaving can follow
                return await receive()
            earned = size / self.limits.upload_rate - (time.monotonic() - start)
            try:
                async with asyncio.timeout(self.limits.stall + min(earned, 0)):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(
                    408, "the upload stalled or is too slow; send it again", {"Connection": "close"}
                ) from None
            size += len(message.get("body", b""))
            self._check_size(size)
            whole = not message.get("more_body")
            return message

        return watch
