"""A server as a child process. The SDK's own transport would buffer a line of any length."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.client.stdio import get_default_environment
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from roro_box.errors import RoroError
from roro_box.settings import McpSettings

LARGEST_MESSAGE_BYTES = 4 << 20
TOO_LARGE = "it sent a message of over 4 MiB"
MOST_STRAY_LINES = 100  # in a row; many servers print a banner
BETWEEN_LINES_S = 0.005  # a flood must not take the cores from hearing
GRACE_S = 1.0

Incoming = SessionMessage | Exception
Streams = tuple[MemoryObjectReceiveStream[Incoming], MemoryObjectSendStream[SessionMessage]]


@asynccontextmanager
async def child_transport(settings: McpSettings) -> AsyncIterator[Streams]:
    """Raises as soon as the child ends, and leaves nothing of it running."""
    given = {name: value.get_secret_value() for name, value in settings.env.items()}
    try:
        child = await asyncio.create_subprocess_exec(
            *settings.command,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,  # it may quote what was said, or a key
            env=get_default_environment() | given,
            limit=LARGEST_MESSAGE_BYTES,
            start_new_session=True,
        )
    except OSError as error:
        raise RoroError(f"its command cannot be run: {error.strerror}") from None
    assert child.stdin and child.stdout
    received, incoming = anyio.create_memory_object_stream[Incoming]()
    outgoing, unsent = anyio.create_memory_object_stream[SessionMessage]()
    try:
        with received, incoming, outgoing, unsent:
            async with anyio.create_task_group() as pipes:
                pipes.start_soon(_read, child.stdout, received)
                pipes.start_soon(_write, child.stdin, unsent)
                yield incoming, outgoing
                pipes.cancel_scope.cancel()
    finally:
        child.stdin.close()
        await _end(child, child.stdout)


async def _read(stdout: asyncio.StreamReader, received: MemoryObjectSendStream[Incoming]) -> None:
    stray_lines = 0
    while stray_lines < MOST_STRAY_LINES:
        try:
            line = await stdout.readline()
        except ValueError:
            raise RoroError(TOO_LARGE) from None
        if not line:
            raise RoroError("its command ended; run it by hand to see why")
        try:
            message = jsonrpc_message_adapter.validate_json(line, by_name=False)
        except ValueError:
            stray_lines += 1
        else:
            stray_lines = 0
            with suppress(anyio.BrokenResourceError):  # the client is closing
                await received.send(SessionMessage(message))
        await asyncio.sleep(BETWEEN_LINES_S)
    raise RoroError("what it prints is not MCP")


async def _write(
    stdin: asyncio.StreamWriter, unsent: MemoryObjectReceiveStream[SessionMessage]
) -> None:
    async for sent in unsent:
        line = sent.message.model_dump_json(by_alias=True, exclude_unset=True) + "\n"
        with suppress(ConnectionError):  # the reader reports a child that has ended
            stdin.write(line.encode())
            await stdin.drain()


async def _end(child: asyncio.subprocess.Process, stdout: asyncio.StreamReader) -> None:
    """With its process group, since launchers such as npx leave the work to a grandchild."""
    try:
        _signal(child, signal.SIGTERM)
        await _ended(child, stdout)
    finally:
        _signal(child, signal.SIGKILL)
    await _ended(child, stdout)


def _signal(child: asyncio.subprocess.Process, number: signal.Signals) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, number)


async def _ended(child: asyncio.subprocess.Process, stdout: asyncio.StreamReader) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(GRACE_S):
            while await stdout.read(1 << 16):  # a pipe closes only once it is empty
                pass
            await child.wait()
