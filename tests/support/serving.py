"""A real server on a free loopback port, for the tests of the service and its page."""

import functools
import io
import threading
from contextlib import ExitStack, contextmanager

import httpx
import PIL.Image
import pytest

from biover.gallery import Gallery
from biover.service.app import create_app, listen, server
from biover.service.limits import Limits
from biover.service.tokens import Tokens
from tests.support.people import passport, snapshot


def jpeg(image):
    PIL.Image.fromarray(image).save(file := io.BytesIO(), "JPEG", quality=95)
    return file.getvalue()


photo = functools.cache(lambda person=0: jpeg(passport(person)))
probe = functools.cache(lambda person=0: jpeg(snapshot(person)))


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@contextmanager
def running(gallery, tokens, limits, cameras=None, purge_after=None):
    with listen("127.0.0.1", 0) as socket:
        uvicorn = server(create_app(gallery, tokens, limits, cameras, purge_after))
        thread = threading.Thread(target=uvicorn.run, args=([socket],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{socket.getsockname()[1]}"
        finally:
            uvicorn.should_exit = True
            thread.join()


@pytest.fixture(name="serve")
def serve_fixture(default, tmp_path, tmp_path_factory):
    """`serve(**limits)` gives a client that may do everything, with the service's `gallery` and `tokens`."""

    def start(location=tmp_path / "gallery.db", cameras=None, purge_after=None, **limits):
        gallery = stack.enter_context(Gallery.open(location, default, create=True))
        tokens = Tokens(tmp_path_factory.mktemp("tokens"))
        token = tokens.create("test")
        url = stack.enter_context(
            running(gallery, tokens, Limits(**{"workers": 2} | limits), cameras, purge_after)
        )
        client = httpx.Client(base_url=url, headers=bearer(token), trust_env=False, verify=False, timeout=60)
        client.gallery, client.tokens, client.token = gallery, tokens, token
        return stack.enter_context(client)

    with ExitStack() as stack:
        yield start
