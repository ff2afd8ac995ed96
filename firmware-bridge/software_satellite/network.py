"""All that a device needs of a network, and the real one. Every failure is an `OSError`."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Protocol

import aiohttp
from yarl import URL

from software_satellite.record import Crash

HTTP_WAIT_S = 30
STALLS_AT_BYTES = 8192


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes = b""


class Socket(Protocol):
    async def send(self, message: str | bytes) -> None: ...

    def messages(self) -> AsyncIterator[str | bytes]:
        """Ends when the server closes."""

    async def drop(self) -> None:
        """Hang up without a Close frame."""


class Network(Protocol):
    async def post(self, url: str, headers: dict[str, str], body: bytes | list[bytes]) -> Reply:
        """A list goes out in chunks."""

    async def connect(self, url: str, headers: dict[str, str]) -> Socket: ...


async def post(
    network: Network, url: str, headers: dict[str, str], body: bytes | list[bytes]
) -> Reply:
    """A request within the limits of the firmware's HTTP client."""
    try:
        async with asyncio.timeout(HTTP_WAIT_S):
            reply = await network.post(url, headers, body)
    except TimeoutError:
        raise OSError(f"no reply in {HTTP_WAIT_S} s") from None
    if len(reply.body) >= STALLS_AT_BYTES:
        raise Crash("an HTTP reply of 8 KB or more stalls the device's reader")
    return reply


class RealNetwork:
    async def post(self, url: str, headers: dict[str, str], body: bytes | list[bytes]) -> Reply:
        data = body if isinstance(body, bytes) else _one_by_one(body)
        try:
            async with _session() as http, http.post(url, headers=headers, data=data) as response:
                try:
                    return Reply(
                        response.status, await response.content.readexactly(STALLS_AT_BYTES)
                    )
                except asyncio.IncompleteReadError as whole:
                    return Reply(response.status, whole.partial)
        except (aiohttp.ClientError, ValueError) as error:
            raise OSError(_reason(error)) from error

    async def connect(self, url: str, headers: dict[str, str]) -> Socket:
        http = _session()
        try:
            headers = headers | {"Host": URL(url).host or ""}  # the firmware leaves out the port
            return _RealSocket(http, await http.ws_connect(url, headers=headers, autoclose=False))
        except BaseException as error:
            await http.close()
            if isinstance(error, aiohttp.ClientError | ValueError):
                raise OSError(_reason(error)) from error
            raise


@dataclass
class _RealSocket:
    http: aiohttp.ClientSession
    socket: aiohttp.ClientWebSocketResponse

    async def send(self, message: str | bytes) -> None:
        if isinstance(message, bytes):
            await self.socket.send_bytes(message)
        else:
            await self.socket.send_str(message)

    async def messages(self) -> AsyncIterator[str | bytes]:
        async for message in self.socket:
            if message.type in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY):
                yield message.data

    async def drop(self) -> None:
        await self.http.close()
        await self.socket.close()  # too late to send a frame; it only frees the connection


def _session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        skip_auto_headers=("Accept", "Accept-Encoding", "User-Agent"),
        auto_decompress=False,
        middlewares=[_refuse_redirects],
    )


async def _refuse_redirects(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    response = await send(request)
    if 300 <= response.status < 400:
        response.close()
        raise aiohttp.ClientError(f"status {response.status}; a device follows no redirect")
    return response


async def _one_by_one(chunks: list[bytes]) -> AsyncIterator[bytes]:
    for chunk in chunks:
        yield chunk


def _reason(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientResponseError):
        return f"status {error.status}"
    if isinstance(error, ValueError | aiohttp.NonHttpUrlClientError):
        return f"bad address or header: {error}"
    return str(error)
