import asyncio
import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from software_satellite.board import Flash
from software_satellite.device import Device, State
from software_satellite.network import Reply

from tests.channels.wire import until
from tests.clock import on_fake_clock
from tests.firmware.bench import MemoryNetwork
from tests.firmware.scripted import START, scripted, send, uplink

VOLUME = "self.audio_speaker.set_volume"


async def ask(bench, method, params, wait_s=0.01, **more):
    before = len(bench.links[0].received)
    request = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params} | more
    await send(bench, {"type": "mcp", "payload": request}, then_s=wait_s)
    replies = [m for _, m in bench.links[0].received[before:] if not isinstance(m, bytes)]
    return next((m if isinstance(m, str) else m["payload"] for m in replies), None)


async def call(bench, name, wait_s=0.01, **arguments):
    reply = await ask(bench, "tools/call", {"name": name, "arguments": arguments}, wait_s)
    if not isinstance(reply, dict):
        return reply
    return reply.get("error") or reply["result"]["content"][0]["text"]


@pytest.mark.parametrize(
    "flaw", [{"id": "7"}, {"id": 2**31}, {"id": True}, {"jsonrpc": None}, {"params": None}]
)
@on_fake_clock
async def test_a_malformed_request_gets_no_reply(flaw):
    async with scripted() as bench:
        assert await ask(bench, "initialize", **{"params": {}} | flaw) is None
        assert (await ask(bench, "initialize", {}))["result"]["serverInfo"]["version"] == "2.4.2"


@on_fake_clock
async def test_arguments_are_not_converted_and_errors_have_no_code_or_escapes():
    async with scripted() as bench:
        for volume in ("40", True, 40.5):
            missing = {"message": "Missing valid argument: volume"}
            assert await call(bench, VOLUME, volume=volume) == missing
        assert "range" in (await call(bench, VOLUME, volume=101))["message"]
        assert 'Unknown tool: a"b' in await call(bench, 'a"b')
        assert "error" in await ask(bench, "ping", {})
    assert bench.record.calls == []


@on_fake_clock
async def test_tools_change_what_the_status_reports():
    async with scripted() as bench:
        assert await call(bench, VOLUME, volume=40) == "true"
        assert await call(bench, "self.screen.set_brightness", brightness=0) == "true"
        assert await call(bench, "self.screen.set_theme", theme="dark") == "true"
        assert await call(bench, "self.screen.set_theme", theme="pink") == "false"
        await call(bench, "self.lamp.turn_on")
        assert await call(bench, "self.lamp.get_state") == '{"power":true}'
        status = json.loads(await call(bench, "self.get_device_status"))
    assert status["audio_speaker"] == {"volume": 40}
    assert status["screen"] == {"brightness": 0, "theme": "dark"}


@pytest.mark.parametrize(("with_user_tools", "count"), [(False, 9), (True, 16)])
@on_fake_clock
async def test_the_list_comes_in_pages(with_user_tools, count):
    async with scripted(page_bytes=500) as bench:
        names, cursor = [], ""
        while cursor is not None:
            params = {"cursor": cursor, "withUserTools": with_user_tools}
            page = (await ask(bench, "tools/list", params))["result"]
            assert len(json.dumps(page, separators=(",", ":"))) <= 510
            names += [tool["name"] for tool in page["tools"]]
            cursor = page.get("nextCursor")
    assert len(set(names)) == len(names) == count and "self.system.reconfigure_wifi" in names


@pytest.mark.parametrize(
    ("name", "is_user_only", "state"),
    [("self.reboot", True, State.IDLE), ("self.system.reconfigure_wifi", False, State.OFF)],
)
@on_fake_clock
async def test_dangerous_tools_run_for_anyone_who_names_them(name, is_user_only, state):
    async with scripted() as bench:
        assert await call(bench, name) == "true"
        assert bench.device.state is state and not bench.device.is_connected
    assert [(c.name, c.is_user_only) for c in bench.record.calls] == [(name, is_user_only)]


@pytest.mark.parametrize(("late_s", "reply"), [(5, "true"), (20, None), (math.inf, None)])
@on_fake_clock
async def test_a_tool_can_be_slow_or_silent(late_s, reply):
    async with scripted() as bench:
        bench.device.mcp.late_s["self.lamp.turn_on"] = late_s
        assert await call(bench, "self.lamp.turn_on", wait_s=10) == reply


@on_fake_clock
async def test_a_photo_blocks_the_main_loop_and_the_uplink_keeps_its_newest():
    async def upload(url, headers, body):
        await asyncio.sleep(5)
        return Reply(200, b"{}")

    async with scripted(post=upload) as bench:
        vision = {"url": "http://127.0.0.1:1/", "token": "t"}
        await ask(bench, "initialize", {"capabilities": {"vision": vision}})
        await call(bench, "self.camera.take_photo", question="what?")
        await send(bench, START, then_s=4)
        assert bench.device.state is State.LISTENING and not uplink(bench)
        await until(5.02)
        assert bench.device.state is State.SPEAKING and len(uplink(bench)) == 40


@on_fake_clock
async def test_an_old_camera_reports_failure_as_text():
    async with scripted(firmware="1.8.0") as bench:
        text = await call(bench, "self.camera.take_photo", question="what?")
    assert json.loads(text)["success"] is False


VALUES = st.none() | st.booleans() | st.integers() | st.text(max_size=3) | st.lists(st.none())


@given(st.sampled_from(["initialize", "tools/list", "tools/call"]), VALUES, VALUES)
@on_fake_clock
async def test_any_request_with_a_good_id_gets_its_reply(method, value, other):
    server = Device(MemoryNetwork(), Flash()).mcp
    params = {"name": other or VOLUME, "arguments": {"volume": value}}
    params |= {"cursor": value, "capabilities": {"vision": other}}
    reply, _ = await server.answer({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    assert reply.startswith('{"jsonrpc":"2.0","id":1,')
