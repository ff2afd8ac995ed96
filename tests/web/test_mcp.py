import asyncio
import json
import socket
import sys
from contextlib import asynccontextmanager
from dataclasses import replace
from types import SimpleNamespace

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from mcp import Client, MCPError, StdioServerParameters

from roro_box.asker import Trust
from roro_box.settings import McpSettings
from roro_box.skills.mcp.client import connected
from roro_box.skills.registry import RefusalError, Tool, schema, text
from roro_box.web import mcp
from roro_box.web.credentials import CREDENTIAL
from roro_box.web.health import Status
from tests.fakes import House

ADMIN, AGENT = "the-token-of-the-admin", "the-token-of-an-agent"
CREDENTIALS = {
    f"Bearer {ADMIN}": SimpleNamespace(name="admin", trust=Trust.OWNER),
    f"Bearer {AGENT}": SimpleNamespace(name="editor", trust=Trust.AGENT),
}


@web.middleware
async def authenticate(request, handler):
    request[CREDENTIAL] = CREDENTIALS[request.headers["Authorization"]]
    return await handler(request)


class Box:
    def __init__(self):
        self.calls = []
        self.begun, self.may_end, self.ended = asyncio.Event(), asyncio.Event(), asyncio.Event()
        say = Tool("say", "Says it.", self.say, Trust.AGENT, parameters=schema(words=text("")))
        peek = replace(say, name="peek", least_trust=Trust.OWNER, changes_things=False)
        self.status = Status(services=House(tools=[say, peek]).services)
        self.status.services.registry.lend("mcp/x", [replace(say, name="lent", is_foreign=True)])

    async def say(self, call):
        self.calls.append(call)
        match words := call.arguments["words"]:
            case "refuse":
                raise RefusalError("Not now.")
            case "crash":
                raise KeyError("private")
            case "slowly":
                self.begun.set()
                await self.may_end.wait()
                self.ended.set()
        return words

    @asynccontextmanager
    async def serving(self, port=None):
        app = web.Application(middlewares=[authenticate], client_max_size=16 << 20)
        app.add_routes(mcp.routes(self.status))
        async with TestServer(app, port=port) as server:
            self.url = str(server.make_url("/mcp"))
            yield self

    def connected(self, token, is_old=False):
        return connected(McpSettings(url=self.url, token=token), is_old=is_old)

    async def post(self, body, headers=None):
        headers = {"Authorization": f"Bearer {AGENT}"} | (headers or {})
        async with aiohttp.request("POST", self.url, data=body, headers=headers) as response:
            is_json = response.content_type == "application/json"
            return response.status, await response.json() if is_json else None


@pytest.fixture
async def box():
    async with Box().serving() as box:
        yield box


def rpc(method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})


def saying(words):
    return rpc("tools/call", name="say", arguments={"words": words})


@pytest.mark.parametrize("is_old", [False, True])
async def test_a_token_gets_the_tools_of_its_trust(box, is_old):
    async with box.connected(ADMIN, is_old) as admin, box.connected(AGENT, is_old) as agent:
        hints = {offer.name: offer.is_read_only for offer in await admin.offers(())}
        assert (hints["say"], hints["peek"], "lent" in hints) == (False, True, False)
        assert not await agent.offers(["peek"])
        assert await agent.call("peek", {"words": "hi"}) is None
        assert await admin.call("lent", {"words": "hi"}) is None
        assert await agent.call("say", {"words": "你好"}) == "你好"
    (call,) = box.calls
    assert (call.asker.trust, call.dialogue.key, call.by) == (Trust.AGENT, "mcp/editor", "program")


@pytest.mark.parametrize(
    ("words", "message"), [("refuse", "Not now."), ("crash", "KeyError"), (7, "words must meet")]
)
async def test_a_failure_is_an_error_result(box, words, message):
    _, reply = await box.post(saying(words))
    assert reply["result"]["isError"]
    assert message in reply["result"]["content"][0]["text"]
    assert "private" not in str(reply)


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-03-26", "2025-06-18"])
async def test_older_clients_shake_hands(box, revision):
    info = {"name": "old", "version": "1"}
    hello = rpc("initialize", protocolVersion=revision, capabilities={}, clientInfo=info)
    assert (await box.post(hello))[1]["result"]["protocolVersion"] == revision
    headers = {"MCP-Protocol-Version": revision}
    done = '{"jsonrpc": "2.0", "method": "notifications/initialized"}'
    assert (await box.post(done, headers))[0] == 202
    assert (await box.post(saying("hi"), headers))[1]["result"]["content"][0]["text"] == "hi"


async def test_curl_works_under_any_host_but_a_form_in_a_browser_does_not(box):
    headers = {"Host": "roro.local", "Content-Type": "application/x-www-form-urlencoded"}
    assert (await box.post(saying("hi"), headers))[0] == 200
    assert (await box.post(saying("hi"), headers | {"Origin": "null"}))[0] in (400, 415)
    assert len(box.calls) == 1


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"\xff", b"[" * 50_000, b"{}"], ids=len)
async def test_rubbish_gets_a_protocol_error(box, body):
    status, reply = await box.post(body)
    assert (status, "error" in reply) == (400, True)


async def test_a_large_body_is_refused_even_in_chunks_and_so_is_a_box_that_is_not_ready(box):
    async def chunks():
        yield saying("hi").encode() + b" " * mcp.MAX_BODY_BYTES

    assert (await box.post(chunks()))[0] == 413
    box.status.services = None
    assert (await box.post(saying("hi")))[0] == 503


async def test_a_call_outlives_its_client_and_counts_against_the_limit(box, monkeypatch):
    monkeypatch.setattr(mcp, "MOST_AT_ONCE", 1)
    leaving = asyncio.create_task(box.post(saying("slowly")))
    await box.begun.wait()
    leaving.cancel()
    await asyncio.wait([leaving])
    assert (await box.post(saying("hi")))[0] == 429
    box.may_end.set()
    await asyncio.wait_for(box.ended.wait(), 30)


async def test_the_stdio_bridge_starts_without_the_box_and_finds_it_later(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    code = """
import asyncio
from roro_box.cli.mcp import serve_over_stdio
from roro_box.settings import Settings
asyncio.run(serve_over_stdio(Settings()))
"""
    env = {"RORO_SERVER__PORT": str(port), "RORO_DATA_DIR": str(tmp_path)}
    bridge = StdioServerParameters(command=sys.executable, args=["-c", code], env=env)
    strays = []

    async def on_message(message):
        strays.append(message)

    async with Client(bridge, mode="legacy", message_handler=on_message) as client:
        with pytest.raises(MCPError, match="no admin token"):
            await client.list_tools()
        (tmp_path / "admin-token").write_text(AGENT)
        result = await client.call_tool("say", {"words": "hi"})
        assert result.is_error
        assert "cannot be reached" in result.content[0].text
        async with Box().serving(port):
            assert "say" in [tool.name for tool in (await client.list_tools()).tools]
            assert (await client.call_tool("say", {"words": "hi"})).content[0].text == "hi"
            assert (await client.call_tool("say", {"words": "refuse"})).is_error
    assert not strays
