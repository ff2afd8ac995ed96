"""Turning what Roro can explain into an HTTP answer."""

from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import web

from roro_box.errors import RoroError


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except RoroError as error:
        raise web.HTTPBadRequest(text=f"{error}\n") from None
