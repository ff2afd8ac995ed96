"""The real daemon with a real broker and real MCP servers, one of which hangs."""

import asyncio
import json
import sys

import mcp
import pytest

from benchmarks.box import environment, running_box
from benchmarks.broker import Mosquitto, SimulatedHome
from benchmarks.home import has_devices, typed


@pytest.fixture(scope="module")
def broker():
    with Mosquitto() as broker:
        yield broker


@pytest.fixture(scope="module")
def settings(broker, tmp_path_factory):
    hung = {"command": [sys.executable, "-c", "import sys; sys.stdin.read()"]}
    return {
        "mqtt__host": "127.0.0.1",
        "mqtt__port": broker.port,
        "mcp": json.dumps({"hung": hung}),
        "data_dir": tmp_path_factory.mktemp("data"),
    }


async def test_each_failure_leaves_the_rest_working_and_a_power_cut_loses_nothing(
    models_dir, broker, settings
):
    with running_box(models_dir, **settings) as box:
        async with box.client() as http, http.ws_connect(box.url("/ws/chat")) as socket:
            async with SimulatedHome(broker) as home, broker.client() as rogue:
                for index, junk in enumerate([b"\xff", "[" * 9999, '{"cmd_t": "#"}', "null"]):
                    await rogue.publish(f"homeassistant/light/{index}/config", junk, retain=True)
                await home.add("Desk lamp", "light")
                await has_devices(box, 1)
                assert await typed(socket, "turn on the desk lamp") == "Done. Desk lamp is on."
                assert home.state_of("Desk lamp")["state"] == "ON"
            broker.stop()
            await has_devices(box, 0)
            assert await typed(socket, "turn it off") == "Desk lamp is offline."
            assert "144" in await typed(socket, "what is 12 times 12")
            broker.start()
            async with SimulatedHome(broker) as home:
                await home.add("Desk lamp", "light")
                await has_devices(box, 1)
                own = {"server__port": box.port, "admin_token": box.token}
                bridge = mcp.StdioServerParameters(
                    command=sys.executable, args=["-m", "roro_box", "mcp"], env=environment(**own)
                )
                async with mcp.Client(bridge) as client:

                    async def call(tool, **arguments):
                        return (await client.call_tool(tool, arguments)).content[0].text

                    assert (await call("set_light", name="台灯", brightness=50)).startswith("Done")
                    await call("remember", fact="The spare key is in the shed")
                    assert "shed" in await call("recall", about="where is the spare key")
                    await call("start_timer", seconds=1, name="tea")
            async with http.get(box.url("/health")) as response:
                assert (await response.json())["parts"]["mcp-hung"]["state"] != "ready"
            box.process.kill()
    with running_box(models_dir, **settings | {"mcp": "{}"}) as box:
        async with box.client() as http, http.ws_connect(box.url("/ws/chat")) as socket:
            async with asyncio.timeout(30):
                while "tea timer" not in (await socket.receive_json()).get("content", ""):
                    pass
