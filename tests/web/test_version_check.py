import json
import logging
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roro_box.errors import RoroError
from roro_box.web import version_check
from roro_box.web.addresses import Address
from tests.web.box import CLIENT_ID, DEVICE, MAC, a_box, device

PATHS = ["/xiaozhi/ota", "/xiaozhi/ota/"]


@pytest.mark.parametrize("path", PATHS)
async def test_a_new_device_gets_a_code_and_no_token_while_the_models_load(path, calendar):
    async with a_box(is_ready=False) as box:
        headers = DEVICE | {"Host": "elsewhere.invalid"}
        response = await box.http.post(path, headers=headers, allow_redirects=False)
        assert response.status == 200 and len(await response.read()) < 4096
        reply = await response.json()
        url = f"ws://127.0.0.1:{box.http.port}/ws/xiaozhi"
    activation = reply.pop("activation")
    assert re.fullmatch(r"\d{6}", activation["code"]) and activation["challenge"]
    assert activation["code"] in activation["message"]
    assert reply == {
        "websocket": {"url": url, "token": "", "version": 1},
        "mqtt": {"endpoint": ""},
        "server_time": {
            "timestamp": calendar.now.timestamp() * 1000,
            "timezone_offset": calendar.now.utcoffset().total_seconds() / 60,
        },
    }


async def test_approval_ends_the_activation_and_the_secrets_are_shown_nowhere(box, caplog):
    caplog.set_level(logging.DEBUG, "roro_box")
    code = (await box.check())["activation"]["code"]
    assert await box.status_of("POST", "/xiaozhi/ota/activate", DEVICE) == 202
    waiting = await box.listed()
    assert [p["id"] for p in waiting["pending"]] == [MAC.lower()] and code not in str(waiting)

    await box.pair()

    assert await box.status_of("POST", "/xiaozhi/ota/activate", DEVICE) == 200
    reply, listed = await box.check(), await box.listed()
    assert set(reply) == {"websocket", "server_time"} and not listed["pending"]
    assert (await box.check())["websocket"] == reply["websocket"]
    everything = f"{waiting}{listed}{caplog.text}{list(box.house.store.db.conn.iterdump())}"
    assert CLIENT_ID not in everything and reply["websocket"]["token"] not in everything


async def test_a_known_mac_with_another_client_id_is_only_a_new_device(box):
    await box.pair()
    before, other = (await box.listed())["paired"], DEVICE | {"Client-Id": "x", "User-Agent": "y"}
    reply = await box.check(other)
    assert reply["activation"] and not reply["websocket"]["token"]
    assert await box.status_of("POST", "/xiaozhi/ota/activate", other) == 202
    assert (await box.listed())["paired"] == before


@pytest.mark.parametrize(
    ("body", "board", "firmware"),
    [
        (b"", "bread-compact", "2.4.2"),
        (b'{"board":{"ssid":"a "quoted" name\xff"}}', "bread-compact", "2.4.2"),
        (b"[" * 9000, "bread-compact", "2.4.2"),
        (b'{"board":{"name":"box\\u001b\\n3"},"application":{"version":"1.9"}}', "box3", "1.9"),
    ],
    ids=["empty", "odd ssid", "deep", "whole"],
)
async def test_the_body_is_optional(box, body, board, firmware):
    await box.check(data=body)
    (pending,) = (await box.listed())["pending"]
    assert (pending["board"], pending["firmware"]) == (board, firmware)


@pytest.mark.parametrize("path", [*PATHS, "/xiaozhi/ota/activate"])
@pytest.mark.parametrize(
    ("headers", "size", "status"),
    [
        (DEVICE | {"Origin": "null"}, 0, 403),
        ({"Device-Id": MAC}, 0, 400),
        (DEVICE | {"Device-Id": "a" * 65}, 0, 400),
        (DEVICE, 17 << 10, 413),
    ],
)
async def test_a_refused_request_leaves_nothing_waiting(box, path, headers, size, status):
    assert (await box.http.post(path, headers=headers, data=b" " * size)).status == status
    assert not (await box.listed())["pending"]


async def test_a_flood_is_refused_and_harms_neither_real_devices_nor_the_disk(box, monkeypatch):
    monkeypatch.setattr(version_check, "WINDOW_S", 3600)
    await box.pair(device(200))
    code, writes = (await box.check())["activation"]["code"], box.house.store.db.conn.total_changes
    answers = [await box.http.post("/xiaozhi/ota/", headers=device(n)) for n in range(70)]
    assert [answer.status for answer in answers] == [200] * 31 + [429] * 39
    assert "Retry-After" in answers[-1].headers
    assert (await box.check())["activation"]["code"] == code
    assert (await box.check(device(200)))["websocket"]["token"]
    assert box.house.store.db.conn.total_changes == writes


async def test_a_person_is_shown_the_addresses_and_warned_of_loopback(box):
    page = await (await box.http.get("/xiaozhi/ota/")).text()
    assert f"http://127.0.0.1:{box.http.port}/xiaozhi/ota/" in page and "only on loopback" in page
    async with a_box(server={"host": "0.0.0.0", "lan_address": "192.0.2.7:80"}) as behind_proxy:
        page = await (await behind_proxy.http.get("/xiaozhi/ota")).text()
        assert (await behind_proxy.check())["websocket"]["url"] == "ws://192.0.2.7:80/ws/xiaozhi"
    assert "ws://192.0.2.7:80/ws/xiaozhi" in page and "Warning" not in page


JSON = st.recursive(
    st.none() | st.integers() | st.text(),
    lambda inner: st.dictionaries(
        st.sampled_from(["board", "application", "name", "type", "version"]), inner
    ),
)


@given(st.binary() | JSON.map(lambda value: json.dumps(value).encode()), st.text())
def test_details_are_always_short_and_printable(body, user_agent):
    for text in version_check.details(body, user_agent):
        assert text.isprintable() and len(text) <= version_check.LONGEST_DETAIL


@given(st.text("0123456789.:/htp") | st.ip_addresses().map(str))
def test_an_address_is_refused_by_name_or_can_be_read_back(typed):
    try:
        address = Address.parse(typed, 8090, "--box")
    except RoroError as error:
        assert "--box" in str(error)
    else:
        assert Address.parse(address.version_check_url, 1, "--box") == address
