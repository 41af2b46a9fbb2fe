"""A camera's bare POST of a picture, rewritten as the form that the routes take."""

import secrets
from urllib.parse import parse_qsl, quote

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class RawUploads:
    """ASGI middleware. The body becomes the field `probe`, and the query gives the other fields."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["method"] == "POST" and scope["path"].endswith("/verify"):
            headers = MutableHeaders(scope=scope)
            if headers.get("content-type", "").lower().startswith(("image/", "video/")):
                boundary = secrets.token_hex(16)
                headers["content-type"] = f"multipart/form-data; boundary={boundary}"
                receive = _wrapped(
                    receive, _opening(boundary, scope["query_string"]), f"\r\n--{boundary}--\r\n"
                )
        await self.app(scope, receive, send)


def _opening(boundary: str, query: bytes) -> str:
    part = f"--{boundary}\r\nContent-Disposition: form-data; name="
    fields = [
        f'{part}"{quote(name)}"\r\n\r\n{value}\r\n' for name, value in parse_qsl(query.decode("latin-1"))
    ]
    return "".join(fields) + f'{part}"probe"; filename="probe"\r\n\r\n'


def _wrapped(receive: Receive, opening: str, closing: str) -> Receive:
    async def wrapped() -> Message:
        nonlocal opening
        message = await receive()
        if message["type"] != "http.request":
            return message
        ending = "" if message.get("more_body") else closing
        body, opening = opening.encode() + message.get("body", b"") + ending.encode(), ""
        return {**message, "body": body}

    return wrapped
