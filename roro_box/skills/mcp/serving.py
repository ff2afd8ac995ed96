"""The box's own tools as an MCP server, through the SDK."""

from collections.abc import Awaitable, Callable, Sequence
from importlib.metadata import version
from typing import Any

import httpx2
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager

from roro_box.errors import RoroError, explain
from roro_box.skills.registry import Arguments, Tool

VERSION = version("roro-box")

ListTools = Callable[[], Awaitable[list[types.Tool]]]
CallTool = Callable[[str, dict[str, Any]], Awaitable[types.CallToolResult]]


def new_server(list_tools: ListTools, call_tool: CallTool) -> Server[Any]:
    """A failure of either comes out as what the user should be told."""

    async def on_list(context: object, params: object) -> types.ListToolsResult:
        try:
            return types.ListToolsResult(tools=await list_tools())
        except RoroError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None

    async def on_call(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            return await call_tool(params.name, params.arguments or {})
        except RoroError as error:  # not logged, since a refusal may quote the request
            return _result(str(error), is_error=True)
        except Exception as error:
            return _result(explain(error), is_error=True)

    return Server("roro-box", version=VERSION, on_list_tools=on_list, on_call_tool=on_call)


def server_of(
    tools: Sequence[Tool], run: Callable[[Tool, Arguments], Awaitable[str]]
) -> Server[Any]:
    async def list_tools() -> list[types.Tool]:
        return [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=dict(tool.parameters or {}),
                annotations=types.ToolAnnotations(read_only_hint=not tool.changes_things),
            )
            for tool in tools
        ]

    async def call_tool(name: str, arguments: Arguments) -> types.CallToolResult:
        if not (tool := next((tool for tool in tools if tool.name == name), None)):
            raise RoroError(f'this token has no tool named "{name[:64]}"')
        return _result(await run(tool, arguments) or "Done.")

    return new_server(list_tools, call_tool)


async def answer(
    server: Server[Any], headers: Sequence[tuple[bytes, bytes]], body: bytes
) -> tuple[int, str | None, bytes]:
    """The status, content type and body for one POST. The SDK speaks ASGI, here in memory."""
    manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
    transport = httpx2.ASGITransport(StreamableHTTPASGIApp(manager))
    request = httpx2.Request("POST", "http://localhost/mcp", headers=headers, content=body)
    async with manager.run():
        response = await transport.handle_async_request(request)
    return response.status_code, response.headers.get("Content-Type"), await response.aread()


def _result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)
