"""The commands that manage satellites and tokens, against servers on loopback."""

import asyncio
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer, unused_port
from typer.testing import CliRunner

from roro_box.cli import app
from tests.web.box import ADMIN_TOKEN, MAC

PASSWORD = "correct horse 电池"


@pytest.fixture
def run(tmp_path):
    """Returns what was printed, or the error."""

    async def run(*words, token=ADMIN_TOKEN, input=None):
        words = [*map(str, words), "--data-dir", str(tmp_path)]
        env = {"RORO_ADMIN_TOKEN": token}
        result = await asyncio.to_thread(CliRunner().invoke, app, words, input=input, env=env)
        return result.stdout if result.exit_code == 0 else f"error: {result.exception}"

    return run


async def test_a_satellite_is_approved_changed_and_revoked(box, run):
    port, name = ("--port", box.http.port), "[b]Ann/安 {1}?"
    code = (await box.check())["activation"]["code"]
    waiting = await run("satellites", *port)
    assert MAC.lower() in waiting and code not in waiting
    assert "no device is waiting" in await run("satellites", "approve", "000000", *port)
    assert "Paired" in await run("satellites", "approve", code, "--name", name, *port)
    assert '"study"' in await run("satellites", "change", name, "--room", "Study", *port)
    assert name in await run("satellites", "list", *port)
    assert "Revoked" in await run("satellites", "revoke", name, *port)
    assert "No satellite" in await run("satellites", *port)


async def test_a_token_is_printed_once(box, run):
    port = "--port", box.http.port
    token = (await run("tokens", "add", "laptop", *port)).strip()
    listed = await run("tokens", "list", *port)
    assert len(token) == 64 and "laptop" in listed and token not in listed
    assert "already" in await run("tokens", "add", "laptop", *port)
    assert "Revoked" in await run("tokens", "revoke", "laptop", *port)
    assert "RORO_ADMIN_TOKEN" in await run("tokens", "list", *port, token="wrong")
    assert "no box answers" in await run("tokens", "list", "--port", unused_port())


async def test_home_prints_only_printable_text(run):
    async def devices(request):
        lamp = {"id": "1", "name": "La\x1bmp", "kind": "light", "room": None, "state": "on"}
        both = [lamp | {"is_available": True}, lamp | {"is_available": False}]
        return web.json_response({"devices": both})

    home = web.Application()
    home.router.add_get("/api/home", devices)
    async with TestServer(home, host="127.0.0.1") as server:
        rows = [row.split() for row in (await run("home", "--port", server.port)).splitlines()]
    assert rows[1:] == [["Lamp", "light", "on", "1"], ["Lamp", "light", "unavailable", "1"]]


@pytest.fixture
async def hotspot(run):
    hotspot = SimpleNamespace(posts=[], lacks=(), refuses=())

    async def answer(request):
        hotspot.posts.append((request.path, await request.json()))
        if request.path in hotspot.lacks:
            raise web.HTTPNotFound
        if request.path in hotspot.refuses:
            return web.json_response({"success": False, "error": "Failed to connect"})
        return web.json_response({"success": True})

    async def provision(ssid="家 net", box="192.0.2.20", password=PASSWORD + "\n", port=None):
        words = "--device", f"http://127.0.0.1:{port or server.port}", "--ssid", ssid
        where = ("--box", box) if box else ()
        return await run("satellites", "provision", *words, *where, input=password)

    page = web.Application()
    page.router.add_post("/{step:.+}", answer)
    async with TestServer(page, host="127.0.0.1") as server:
        hotspot.provision = provision
        yield hotspot


async def test_a_device_gets_the_address_then_the_wifi_then_leaves_set_up(hotspot, caplog):
    printed = await hotspot.provision()
    assert hotspot.posts == [
        ("/advanced/submit", {"ota_url": "http://192.0.2.20:8090/xiaozhi/ota/"}),
        ("/submit", {"ssid": "家 net", "password": PASSWORD}),
        ("/exit", {}),
    ]
    assert "Done" in printed and PASSWORD not in printed + caplog.text


async def test_old_firmware_is_rebooted_instead(hotspot):
    hotspot.lacks = ["/exit"]
    assert "off and on" not in await hotspot.provision()
    assert hotspot.posts[-1][0] == "/reboot"


async def test_a_failed_step_is_the_last(hotspot):
    hotspot.refuses = ["/submit"]
    assert "could not join the Wi-Fi (Failed to connect)" in await hotspot.provision()
    hotspot.lacks = ["/advanced/submit"]
    assert "status 404" in await hotspot.provision()
    assert [path for path, _ in hotspot.posts] == ["/advanced/submit", "/submit", *hotspot.lacks]
    assert "join the device's" in await hotspot.provision(port=unused_port())


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"ssid": "家" * 11}, "32 bytes"),
        ({"password": "密" * 22}, "64 bytes"),
        ({"password": ""}, "no password"),
        ({"box": "http://127.0.0.1:8090"}, "loopback"),
        ({"box": "192.168.4.2"}, "own hotspot"),
        ({"box": "https://192.0.2.20"}, "IPv4"),
        ({"box": None}, "--box"),
    ],
)
async def test_nothing_is_sent_unless_all_is_in_order(hotspot, given, cause):
    assert cause in await hotspot.provision(**given)
    assert not hotspot.posts
