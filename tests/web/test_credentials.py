import asyncio

import aiohttp
import pytest

from roro_box.asker import Asker, Trust
from tests.web.box import ADMIN, DEVICE, MAC, a_box, bearing, device, is_hung_up

ID = MAC.lower()
ROUTES = [
    ("GET", "/ws/xiaozhi"),
    ("POST", "/mcp"),
    ("POST", "/api/vision/explain"),
    ("GET", "/api/vision/explain"),
    ("GET", "/ws/chat"),
    ("GET", "/api/satellites"),
    ("GET", "/api/tokens"),
    ("GET", "/api/people"),
    ("GET", "/xiaozhi/ota/other"),
]


async def test_each_token_opens_its_own_route_alone(box, channels):
    async def opened(headers):
        return [route for route in ROUTES if await box.status_of(*route, headers) != 401]

    satellite = await box.pair()
    socket = await box.connect(satellite)
    agent = (await (await box.admin("POST", "/api/tokens", name="laptop")).json())["token"]
    assert await opened(ADMIN) == ROUTES
    assert await opened(satellite) == [("GET", "/ws/xiaozhi")]
    assert await opened(bearing(agent)) == [("POST", "/mcp")]
    assert await opened(bearing(channels[0].photo_token)) == [("POST", "/api/vision/explain")]
    for stranger in DEVICE, DEVICE | bearing(""), DEVICE | bearing("错"):
        assert await opened(stranger) == []

    assert agent not in str(list(box.house.store.db.conn.iterdump()))
    assert (await box.admin("DELETE", "/api/tokens/laptop")).status == 204
    assert await opened(bearing(agent)) == [] and not socket.closed


async def test_a_satellites_token_needs_both_of_its_ids(box):
    own = await box.pair()
    await box.pair(device(2))
    for other in {"Client-Id": "other"}, {"Device-Id": device(2)["Device-Id"]}, device(2):
        assert await box.status_of("GET", "/ws/xiaozhi", own | other) == 401


async def test_a_paired_satellite_is_answered_by_the_real_channel(box):
    socket = await box.connect(await box.pair(name="Kitchen"))
    await socket.send_json({"type": "listen", "state": "detect", "text": "say that again"})
    while (message := await socket.receive_json(timeout=10))["type"] not in ("tts", "alert"):
        pass
    assert (message["type"], message["state"]) == ("tts", "start")


async def test_who_asks_and_in_which_room(box, channels):
    own = await box.pair(name="Kitchen")
    await box.connect({}, params={name.lower(): value for name, value in own.items()})
    await box.connect(DEVICE | ADMIN)
    await box.connect(device(2) | ADMIN)
    assert [(channel.key, channel.asker) for channel in channels] == [
        (f"satellite/paired/{ID}", Asker(Trust.ROOM, "kitchen")),
        (f"satellite/admin/{ID}", Asker(Trust.ROOM, "kitchen")),
        ("satellite/admin/02:00:00:00:00:02", Asker(Trust.ROOM, "02:00:00:00:00:02")),
    ]


async def test_moving_and_revoking_hang_up_and_renaming_does_not(box, channels):
    own = await box.pair(name="Lamp", room="Hall")
    socket = await box.connect(own)
    renamed = await (await box.admin("PATCH", "/api/satellites/lamp", name="Owl")).json()
    assert (renamed["room"], renamed["is_connected"]) == ("hall", True)
    await socket.send_json({"type": "hello"})
    assert await socket.receive_json(timeout=10) == {"type": "hello"}

    await box.admin("PATCH", f"/api/satellites/{MAC}", room="Study")
    assert await is_hung_up(socket)
    socket = await box.connect(own)
    assert channels[-1].asker.room == "study"

    assert (await box.admin("DELETE", "/api/satellites/Owl")).status == 204
    assert await is_hung_up(socket)
    assert await box.status_of("GET", "/ws/xiaozhi", own) == 401
    assert (await box.check())["activation"]


async def test_approving_a_wiped_device_replaces_its_pairing(box, channels):
    old = await box.pair(name="Owl", room="hall")
    socket = await box.connect(old)
    await box.connect(await box.pair(DEVICE | {"Client-Id": "after-the-wipe"}))
    assert await is_hung_up(socket) and await box.status_of("GET", "/ws/xiaozhi", old) == 401
    assert [(s["name"], s["room"]) for s in (await box.listed())["paired"]] == [("Owl", "hall")]


async def test_a_device_replaces_its_own_dead_connection_in_a_full_house(channels):
    async with a_box(server={"max_conversations": 1}) as box:
        own, other = await box.pair(), await box.pair(device(2))
        sockets = [await box.connect(own) for _ in range(8)]  # none is read any further
        with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
            await box.connect(other)
        assert all([await is_hung_up(socket) for socket in sockets[:-1]])
        await sockets[-1].close()
        async with asyncio.timeout(10):
            while box.status.conversations:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        assert not any(s["is_connected"] for s in (await box.listed())["paired"])


@pytest.mark.parametrize(
    ("method", "path", "json", "status", "cause"),
    [
        ("POST", "/api/satellites", {"code": "一二三"}, 400, "no device is waiting"),
        ("POST", "/api/satellites", {"name": "x"}, 400, "code"),
        ("PATCH", "/api/satellites/owl", {"rooom": "x"}, 400, "rooom"),
        ("PATCH", "/api/satellites/owl", {"room": "a\x1bb"}, 400, "printable"),
        ("DELETE", "/api/satellites/cat", {}, 404, "no paired satellite"),
        ("POST", "/api/tokens", {"name": "a/b"}, 400, "name"),
        ("DELETE", "/api/tokens/cat", {}, 404, "no token"),
    ],
)
async def test_a_bad_request_is_told_its_cause(box, method, path, json, status, cause):
    await box.pair(name="Owl")
    response = await box.admin(method, path, **json)
    assert response.status == status and cause in await response.text()
