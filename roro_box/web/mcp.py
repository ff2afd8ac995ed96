"""/mcp: the box's own tools for other programs, over stateless Streamable HTTP."""

import asyncio

from aiohttp import web

from roro_box.asker import Asker
from roro_box.conversation.services import Services
from roro_box.skills.mcp import load
from roro_box.skills.registry import Arguments, Tool, ToolCall
from roro_box.web.credentials import CREDENTIAL
from roro_box.web.health import Status

MAX_BODY_BYTES = 1 << 20
MOST_AT_ONCE = 32


def routes(status: Status) -> web.RouteTableDef:
    """A middleware must have set `request[CREDENTIAL]`, with a name and a trust."""
    table = web.RouteTableDef()
    running: set[asyncio.Task[web.Response]] = set()

    @table.post("/mcp")
    async def post(request: web.Request) -> web.Response:
        services = status.ready()
        body = await request.clone(client_max_size=MAX_BODY_BYTES).read()
        if len(running) >= MOST_AT_ONCE:
            raise web.HTTPTooManyRequests(
                text=f"/mcp answers {MOST_AT_ONCE} requests at once\n", headers={"Retry-After": "1"}
            )
        task = asyncio.create_task(_answer(request, body, services))
        running.add(task)
        task.add_done_callback(running.discard)
        return await asyncio.shield(task)  # a call goes on when its client leaves

    return table


async def _answer(request: web.Request, body: bytes, services: Services) -> web.Response:
    await load("serving")
    from roro_box.skills.mcp import serving

    credential, registry = request[CREDENTIAL], services.registry
    asker = Asker(credential.trust, room="", character=services.personas.chosen_by(None))
    dialogue = await services.session(f"mcp/{credential.name}")

    async def run(tool: Tool, arguments: Arguments) -> str:
        call = ToolCall(asker, services.settings.language, dialogue, arguments, by="program")
        return await registry.run(tool, call)

    tools = [tool for tool in registry.callable_by(asker, dialogue.key) if not tool.is_foreign]
    code, kind, reply = await serving.answer(serving.server_of(tools, run), _headers(request), body)
    return web.Response(status=code, body=reply, headers={"Content-Type": kind} if kind else None)


def _headers(request: web.Request) -> list[tuple[bytes, bytes]]:
    """The protocol's own, and the two that a plain `curl -d` gets wrong."""
    # A browser must say that it sends JSON, which a form on another site cannot.
    kind = request.content_type if "Origin" in request.headers else "application/json"
    return [
        (b"Accept", b"application/json, text/event-stream"),
        (b"Content-Type", kind.encode(errors="replace")),
        *(header for header in request.raw_headers if header[0].lower().startswith(b"mcp-")),
    ]
