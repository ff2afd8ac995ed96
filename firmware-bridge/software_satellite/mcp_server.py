"""The device's side of MCP, with the firmware's departures from JSON-RPC."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from software_satellite.board import Board
from software_satellite.packets import to_json
from software_satellite.record import Call, Record, now

_TYPES = {"boolean": bool, "integer": int, "string": str}
_PAGE_OVERHEAD_BYTES = 30


class ToolError(Exception):
    pass


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    run: Callable[..., object]  # takes the arguments by name, and may be a coroutine function
    properties: dict[str, dict[str, Any]] = field(default_factory=dict)  # JSON schemas
    is_user_only: bool = False

    @property
    def listing(self) -> dict[str, Any]:
        schema: dict[str, Any] = {"type": "object", "properties": self.properties}
        if required := [name for name, kind in self.properties.items() if "default" not in kind]:
            schema["required"] = required
        listing = {"name": self.name, "description": self.description, "inputSchema": schema}
        return listing | ({"annotations": {"audience": ["user"]}} if self.is_user_only else {})

    def checked(self, given: dict[str, Any]) -> dict[str, Any]:
        arguments = {}
        for name, kind in self.properties.items():
            value = given.get(name)
            if type(value) is not _TYPES[kind["type"]]:
                value = kind.get("default")
            if value is None:
                raise ToolError(f"Missing valid argument: {name}")
            if not kind.get("minimum", value) <= value <= kind.get("maximum", value):
                raise ToolError(f"Value out of range: {name}")
            arguments[name] = value
        return arguments


class McpServer:
    def __init__(self, board: Board, record: Record) -> None:
        self.tools: list[Tool] = []
        self.late_s: dict[str, float] = {}  # by tool or method; math.inf for no reply at all
        self.vision_url = self.vision_token = ""
        self._board, self._record = board, record

    async def answer(self, request: object) -> tuple[str | None, float]:
        """The reply, if any, and how late it is to be sent. It is not always valid JSON."""
        match request:
            case {"jsonrpc": "2.0", "method": str(method)} if method.startswith("notifications"):
                return None, 0
            case {"jsonrpc": "2.0", "method": str(method), "id": number, **rest} if (
                type(number) is int
                and -(2**31) <= number < 2**31
                and isinstance(params := rest.get("params", {}), dict)
            ):
                try:
                    outcome = f'"result":{to_json(await self._result(method, params))}'
                except ToolError as error:
                    outcome = f'"error":{{"message":"{error}"}}'
                late_s = self.late_s.get(str(params.get("name")), self.late_s.get(method, 0))
                return f'{{"jsonrpc":"2.0","id":{number},{outcome}}}', late_s
        self._record.add("note", "an MCP request was malformed, and got no reply")
        return None, 0

    async def _result(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        match method:
            case "initialize":
                return self._initialise(params)
            case "tools/list":
                return self._page(params.get("cursor"), params.get("withUserTools") is True)
            case "tools/call":
                text = await self._call(params.get("name"), params.get("arguments"))
                return {"content": [{"type": "text", "text": text}], "isError": False}
        raise ToolError(f"Method not implemented: {method}")

    def _initialise(self, params: dict[str, Any]) -> dict[str, Any]:
        match params:
            case {"capabilities": {"vision": {"url": str(url), **more}}}:
                token = more.get("token")
                self.vision_url, self.vision_token = url, token if isinstance(token, str) else ""
        return {
            "protocolVersion": "2024-11-05",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": self._board.name, "version": self._board.firmware},
        }

    def _page(self, cursor: object, with_user_tools: bool) -> dict[str, Any]:
        tools = [tool for tool in self.tools if with_user_tools or not tool.is_user_only]
        if isinstance(cursor, str) and cursor:
            names = [tool.name for tool in tools]
            tools = tools[names.index(cursor) :] if cursor in names else []
        page: list[dict[str, Any]] = []
        for tool in tools:
            size = len(to_json({"tools": [*page, tool.listing]}).encode()) + _PAGE_OVERHEAD_BYTES
            if size > self._board.page_bytes:
                if not page:
                    raise ToolError(f"{tool.name} does not fit in a page")
                return {"tools": page, "nextCursor": tool.name}
            page.append(tool.listing)
        return {"tools": page}

    async def _call(self, name: object, given: object) -> str:
        tool = next((tool for tool in self.tools if tool.name == name), None)
        if tool is None:
            raise ToolError(f"Unknown tool: {name}")
        if not isinstance(given, dict):
            raise ToolError("Invalid arguments")
        arguments = tool.checked(given)
        self._record.calls.append(Call(now(), tool.name, arguments, tool.is_user_only))
        result = tool.run(**arguments)
        if inspect.isawaitable(result):
            result = await result
        return result if isinstance(result, str) else to_json(result)
