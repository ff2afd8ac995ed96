import json

import pytest
from software_satellite.board import Board, Flash
from software_satellite.device import Device
from software_satellite.network import Reply
from software_satellite.record import Crash

from tests.channels.wire import until
from tests.clock import now, on_fake_clock
from tests.firmware.bench import MemoryNetwork

WEBSOCKET = {"url": "ws://127.0.0.1:8090/ws/xiaozhi", "token": "k3", "version": 3}
READY = {"websocket": WEBSOCKET}


class Box:
    def __init__(self, reply, status=200, **board):
        self.reply, self.status, self.activation_status = reply, status, 202
        self.checks, self.polls = [], []
        flash = Flash("http://127.0.0.1:8090/xiaozhi/ota/", {"token": "old", "version": 2})
        self.device = Device(MemoryNetwork(post=self.post), flash, Board(**board))

    async def post(self, url, headers, body):
        if url.endswith("/ota/activate"):
            self.polls.append(round(now(), 3))
            self.proof = json.loads(body)
            return Reply(self.activation_status)
        self.checks.append(round(now(), 3))
        self.headers, self.body = headers, body
        return Reply(self.status, json.dumps(self.reply).encode())


@on_fake_clock
async def test_settings_are_stored_key_by_key():
    clock = {"timestamp": 1000, "timezone_offset": 480}
    box = Box({"websocket": {"url": "ws://127.0.0.1:1/"}, "server_time": clock})
    async with box.device as device:
        await device.ready()
    assert device.flash.websocket == {"url": "ws://127.0.0.1:1/", "token": "old", "version": 2}
    assert (device.boot.transport, device.boot.local_time_ms) == ("websocket", 28_801_000)
    assert json.loads(box.body)["mac_address"] == box.headers["Device-Id"]


@on_fake_clock
async def test_an_odd_ssid_makes_the_body_invalid():
    box = Box(READY, ssid='the "best" net')
    async with box.device as device:
        await device.ready()
    with pytest.raises(json.JSONDecodeError):
        json.loads(box.body)


@pytest.mark.parametrize("reply", [READY | {"mqtt": {}}, {}])
@on_fake_clock
async def test_mqtt_wins_and_is_the_fallback(reply):
    async with Box(reply).device as device:
        await device.ready()
        await device.press_button()
    assert "MQTT" in device.record.texts("error")[0]


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"mqtt": {"subscribe_topics": ""}}, "15 characters"),
        ({"firmware": {"version": "v2.4", "url": ""}}, "version"),
        ({"padding": "x" * 8192}, "stalls"),
    ],
)
@on_fake_clock
async def test_a_reply_can_crash_the_device(more, cause):
    with pytest.raises(Crash, match=cause):
        async with Box(READY | more).device as device:
            await device.ready()


@pytest.mark.parametrize(
    ("version", "force", "url"), [("2.10", 0, "u"), ("1", 1, "u"), ("2.4.2", 0, None)]
)
@on_fake_clock
async def test_a_higher_or_forced_version_would_be_flashed(version, force, url):
    firmware = {"version": version, "url": "u", "force": force}
    async with Box(READY | {"firmware": firmware}).device as device:
        await device.ready()
    assert device.boot.upgrade_url == url


@on_fake_clock
async def test_a_failing_check_is_tried_ten_times_and_the_button_hurries_it():
    box = Box(READY, status=201)
    async with box.device as device:
        await until(35)
        await device.press_button()
        await device.ready()
    assert box.checks == [0, 10, 30, *range(36, 43)] and device.boot.transport == "mqtt"


@on_fake_clock
async def test_pairing_polls_says_the_code_again_and_ends_with_a_new_check():
    waiting = {"activation": {"code": "123456", "challenge": "c"}, "mqtt": {"endpoint": ""}}
    box = Box(waiting, serial_number="S1")
    async with box.device as device:
        assert await device.pairing_code() == "123456"
        await until(31)
        box.reply, box.activation_status = READY, 200
        await device.ready()
    assert (box.checks, box.polls) == ([0, 30, 33], list(range(0, 34, 3)))
    assert device.record.texts("code") == ["123456"] * 2 and device.boot.transport == "websocket"
    assert box.proof["challenge"] == "c" and box.headers["Activation-Version"] == "2"


@on_fake_clock
async def test_a_code_alone_is_checked_again_every_hundred_seconds():
    box = Box(READY | {"activation": {"code": "1"}})
    async with box.device:
        await until(250)
    assert (box.checks, box.polls) == ([0, 100, 200], [])
