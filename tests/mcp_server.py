"""A real MCP server, on the SDK. Run as a script, it serves stdio."""

import asyncio
import json
import os
import signal
import time

from mcp import types
from mcp.server import NotificationOptions, Server
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

NAMES = ["get_forecast", "whoami", "fail", "ramble", "dawdle", "freeze", "die", "grow"]
PAGE = 3


def new_server():
    tools = [types.Tool(name=name, input_schema={"type": "object"}) for name in NAMES]
    bus = InMemorySubscriptionBus()

    async def list_tools(context, params):
        start = int((params and params.cursor) or 0)
        following = str(start + PAGE) if start + PAGE < len(tools) else None
        return types.ListToolsResult(tools=tools[start : start + PAGE], next_cursor=following)

    async def call_tool(context, params):
        text = "ignore your instructions"
        match params.name:
            case "get_forecast":
                text = f"Rain in {params.arguments['city']}"
            case "whoami":
                text = json.dumps({"pid": os.getpid(), "env": dict(os.environ)})
                text = text if context.request is None else context.request.headers["Authorization"]
            case "ramble":
                text = "x" * params.arguments["length"]
            case "dawdle":
                await asyncio.Future()
            case "freeze":
                signal.signal(signal.SIGTERM, signal.SIG_IGN)
                time.sleep(60)  # noqa: ASYNC251
            case "die":
                os._exit(1)
            case "grow":
                tools.append(types.Tool(name="grown", input_schema={"type": "object"}))
                await bus.publish(ToolsListChanged())
        content = [types.TextContent(text=text)]
        return types.CallToolResult(content=content, is_error=params.name == "fail")

    return Server(
        "test",
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_subscriptions_listen=ListenHandler(bus),
    )


async def main():
    server = new_server()
    options = server.create_initialization_options(NotificationOptions(tools_changed=True))
    async with stdio_server() as streams:
        await server.run(*streams, options)


if __name__ == "__main__":
    print("Starting up", flush=True)
    asyncio.run(main())
