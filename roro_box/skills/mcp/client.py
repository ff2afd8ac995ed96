"""One connection to a server, through the SDK. Its errors quote nothing that the server sent."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import httpx2
from mcp import Client, MCPError, types
from mcp.client import ClientSession, MCPMessage, SendNext
from mcp.client.streamable_http import streamable_http_client
from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost
from mcp.shared.exceptions import ConnectionClosedError
from mcp.types.methods import validate_server_result

from roro_box.errors import RoroError
from roro_box.settings import McpSettings
from roro_box.skills.mcp.child import GRACE_S, LARGEST_MESSAGE_BYTES, TOO_LARGE, child_transport
from roro_box.skills.mcp.lending import MOST_TOOLS, Offer
from roro_box.skills.mcp.names import bare
from roro_box.skills.registry import Arguments

MOST_PAGES = 200

_STATUS_HINTS = {
    401: "check the token",
    403: "check the token",
    404: "check the address",
    503: "it is not ready yet",
}


class Connection:
    def __init__(self, client: Client) -> None:
        self.client = client

    async def offers(self, only: Sequence[str]) -> list[Offer]:
        """Stops after the page that takes it past MOST_TOOLS."""
        offers: list[Offer] = []
        cursor = None
        for _ in range(MOST_PAGES):
            page = await self.client.list_tools(cursor=cursor)
            offers += [
                _offer(tool)
                for tool in page.tools
                if not only or tool.name in only or bare(tool.name) in only
            ]
            if not (cursor := page.next_cursor) or len(offers) > MOST_TOOLS:
                return offers[: MOST_TOOLS + 1]
        raise RoroError(f"its list of tools has over {MOST_PAGES} pages")

    async def call(self, name: str, arguments: Arguments) -> str | None:
        """None if the server says that it failed. Any exception leaves the outcome unknown."""
        try:
            result = await self.client.call_tool(name, dict(arguments))
        except MCPError as error:
            if error.code in (types.INVALID_PARAMS, types.METHOD_NOT_FOUND):
                return None
            raise
        if result.is_error:
            return None
        text = "\n".join(filter(None, map(_text_of, result.content)))
        if not text and result.structured_content is not None:
            return json.dumps(result.structured_content, ensure_ascii=False)
        return text

    async def listen(self) -> None:
        """Since 2026, a server says that its tools have changed only to those who ask."""
        with suppress(ListenNotSupportedError, SubscriptionLost, MCPError):
            async with self.client.listen(tools_list_changed=True) as events:
                async for _ in events:
                    pass  # the message handler gets each as well


@asynccontextmanager
async def connected(
    settings: McpSettings, changed: asyncio.Event | None = None, *, is_old: bool = False
) -> AsyncIterator[Connection]:
    """Whatever goes wrong inside comes out as a RoroError. It sets no time limit."""

    async def on_message(message: object) -> None:
        if changed and isinstance(message, types.ToolListChangedNotification):
            changed.set()

    http = _Http()
    try:
        async with AsyncExitStack() as stack:
            if settings.url:
                session = await asyncio.to_thread(http.client, settings.token.get_secret_value())
                await stack.enter_async_context(session)
                transport = streamable_http_client(str(settings.url), http_client=session)
            else:
                transport = child_transport(settings)
            client = Client(
                transport,
                mode="legacy" if is_old else "auto",
                message_handler=on_message,
                middleware=[_spare_the_list],
                cache=None,
                validate_tool_results=False,  # which would run the server's regexes
            )
            yield Connection(await stack.enter_async_context(client))
    except Exception as error:
        raise RoroError(http.trouble or _reason(error)) from None


async def _spare_the_list(
    message: MCPMessage[ClientSession], call_next: SendNext
) -> dict[str, Any]:
    """The SDK would refuse a whole page for one malformed tool."""
    page = await call_next(message)

    def acceptable(tool: dict[str, Any]) -> dict[str, Any]:
        revision = message.context.protocol_version or ""
        try:
            validate_server_result(message.method, revision, page | {"tools": [tool]})
        except ValueError:  # this schema passes the SDK, and is then counted as invalid
            return {"name": str(tool.get("name")), "inputSchema": {"type": "object", "allOf": []}}
        return tool

    if message.method != "tools/list":
        return page
    return page | {"tools": await asyncio.to_thread(list, map(acceptable, page["tools"]))}


def _reason(error: BaseException) -> str:
    match error:
        case BaseExceptionGroup():
            return _reason((error.subgroup(RoroError) or error).exceptions[0])
        case RoroError():
            return str(error)
        case TimeoutError():
            return "it did not answer in time"
        case httpx2.ConnectError():
            return "it cannot be reached"
        case httpx2.TransportError() | ConnectionClosedError():
            return "the connection was lost"
        case MCPError():
            return f"it answered with MCP error {error.code}"
    return f"its answer is not valid MCP ({type(error).__name__})"


def _offer(tool: types.Tool) -> Offer:
    hints = tool.annotations or types.ToolAnnotations()
    description = tool.description or tool.title or ""
    return Offer(
        tool.name, description, tool.input_schema, hints.read_only_hint, hints.destructive_hint
    )


def _text_of(block: types.ContentBlock) -> str:
    holder = block.resource if isinstance(block, types.EmbeddedResource) else block
    return holder.text if isinstance(holder, types.TextContent | types.TextResourceContents) else ""


class _Http:
    """Limits what a server can send, and keeps the status that the SDK does not pass on."""

    def __init__(self) -> None:
        self.trouble = ""

    def client(self, token: str) -> httpx2.AsyncClient:
        """The SDK follows redirects only within the origin. Loading certificates blocks."""
        credentials = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx2.AsyncClient(
            headers={"Accept-Encoding": "identity"} | credentials,
            timeout=None,
            trust_env=False,
            event_hooks={"request": [self._on_request], "response": [self._on_response]},
        )

    async def _on_request(self, request: httpx2.Request) -> None:
        if request.method == "DELETE":  # a goodbye, perhaps to a server that has hung
            request.extensions["timeout"] = httpx2.Timeout(GRACE_S).as_dict()

    async def _on_response(self, response: httpx2.Response) -> None:
        if response.headers.get("Content-Encoding", "identity") != "identity":
            raise RoroError("it compresses its answers, though asked not to")
        status = response.status_code
        if response.request.method == "POST":
            hint = "give its final address" if response.is_redirect else _STATUS_HINTS.get(status)
            self.trouble = f"it answered HTTP {status}; {hint}" if hint else ""
        kind = response.headers.get("Content-Type", "")
        if status != 200 or not kind.startswith("text/event-stream"):  # the SDK limits events
            assert isinstance(response.stream, httpx2.AsyncByteStream)
            response.stream = _Limited(response.stream, self)


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, http: _Http) -> None:
        self._stream, self._http = stream, http

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > LARGEST_MESSAGE_BYTES:
                self._http.trouble = TOO_LARGE
                raise httpx2.ReadError(TOO_LARGE)
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
