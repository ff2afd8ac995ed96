"""/xiaozhi/ota: where a satellite learns, at each boot, its address and its token or its code.

These routes need no credentials, so they keep nothing on disk for a stranger and log nothing.
"""

import asyncio
import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from aiohttp import web

from roro_box import clock
from roro_box.errors import RoroError
from roro_box.satellites import Device, Satellites
from roro_box.web.addresses import VERSION_CHECK_PATH, Address, is_loopback
from roro_box.web.credentials import device_of

MAX_BODY_BYTES = 16 << 10  # the firmware sends about 2 KB
BODY_WAIT_S = 5
MOST_REQUESTS, WINDOW_S = 60, 10
LONGEST_DETAIL = 48
FRAMING = 1


def routes(satellites: Satellites, lan: Address | None, listening_on: str) -> web.RouteTableDef:
    table, rate = web.RouteTableDef(), _Rate()

    def admit(request: web.Request) -> Device:
        if "Origin" in request.headers:
            raise web.HTTPForbidden(text="a web page may not make a version check\n")
        device = device_of(request)
        # A known device has its own allowance, which a flood from its address cannot spend.
        rate.count(device if satellites.is_known(device) else request.remote)
        return device

    @table.get(VERSION_CHECK_PATH)
    @table.get(f"{VERSION_CHECK_PATH}/")
    async def show(request: web.Request) -> web.Response:
        admit(request)
        address = lan or Address.reached_by(request)
        lines = [
            f"Version check (OTA) address: {address.version_check_url}",
            f"WebSocket address: {address.socket_url}",
        ]
        if is_loopback(listening_on):
            lines.append(
                "Warning: the box listens only on loopback, where no satellite can reach it. "
                "Start it with --host 0.0.0.0."
            )
        elif is_loopback(address.host):
            lines.append(
                "Warning: no satellite can reach a loopback address. Open this page at the box's "
                "address on your network, or put that in server.lan_address."
            )
        return web.Response(text="\n".join(lines) + "\n")

    @table.post(VERSION_CHECK_PATH)
    @table.post(f"{VERSION_CHECK_PATH}/")
    async def check(request: web.Request) -> web.Response:
        device = _identified(admit(request))
        address = lan or Address.reached_by(request)
        board, firmware = details(await _body(request), request.headers.get("User-Agent", ""))
        device = replace(device, board=board, firmware=firmware)
        token, now = satellites.token_of(device), clock.now()
        # A key that is left out would keep the value that the last server gave it.
        reply: dict[str, object] = {
            "websocket": {"url": address.socket_url, "token": token or "", "version": FRAMING},
            "server_time": {
                "timestamp": int(now.timestamp() * 1000),
                "timezone_offset": (now.utcoffset() or timedelta()) // timedelta(minutes=1),
            },
        }
        if token:
            satellites.note_seen(device, address.host)
        else:
            try:
                pending = satellites.keep_waiting(device, request.remote or "")
            except RoroError as error:
                raise web.HTTPTooManyRequests(text=f"{error}\n") from None
            reply["activation"] = {
                "code": pending.code,
                "message": f"Roro Box\n{pending.code}",
                "challenge": pending.challenge,
            }
            # This erases the vendor's broker. In the last reply it would choose MQTT.
            reply["mqtt"] = {"endpoint": ""}
        return web.json_response(reply, headers={"Cache-Control": "no-store"})

    @table.post(f"{VERSION_CHECK_PATH}/activate")
    @table.post(f"{VERSION_CHECK_PATH}/activate/")
    async def activate(request: web.Request) -> web.Response:
        device = _identified(admit(request))
        await _body(request)  # its signature is made with the vendor's key, which we lack
        # A device that we have forgotten repeats the version check after ten of these.
        return web.json_response({}, status=200 if satellites.token_of(device) else 202)

    return table


def details(body: bytes, user_agent: str) -> tuple[str, str]:
    """Board and firmware, short and printable. An odd SSID makes the body invalid JSON."""
    described = None
    with suppress(ValueError, RecursionError):
        described = json.loads(body)
    board, _, firmware = user_agent.partition("/")
    match described:
        case {"board": {"name": str(name)} | {"type": str(name)}} if name:
            board = name
    match described:
        case {"application": {"version": str(version)}} if version:
            firmware = version
    board, firmware = ("".join(filter(str.isprintable, text)) for text in (board, firmware))
    return board[:LONGEST_DETAIL], firmware[:LONGEST_DETAIL]


def _identified(device: Device) -> Device:
    if not re.fullmatch(r"[0-9a-z][0-9a-z:._-]{0,63}", device.id):
        raise web.HTTPBadRequest(text="send a Device-Id header, such as aa:bb:cc:dd:ee:ff\n")
    if not re.fullmatch(r"[!-~]{1,64}", device.client_id):
        raise web.HTTPBadRequest(text="send a Client-Id header with a random UUID\n")
    return device


async def _body(request: web.Request) -> bytes:
    with suppress(TimeoutError, ConnectionError, web.RequestPayloadError):
        async with asyncio.timeout(BODY_WAIT_S):
            return await request.clone(client_max_size=MAX_BODY_BYTES).read()
    return b""


class _Rate:
    def __init__(self) -> None:
        self._counts: Counter[object] = Counter()
        self._until_s = 0.0

    def count(self, who: object) -> None:
        if (now_s := asyncio.get_running_loop().time()) >= self._until_s:
            self._counts, self._until_s = Counter(), now_s + WINDOW_S
        self._counts[who] += 1
        if self._counts[who] > MOST_REQUESTS:
            raise web.HTTPTooManyRequests(
                text=f"the limit is {MOST_REQUESTS} requests in {WINDOW_S} s\n",
                headers={"Retry-After": str(WINDOW_S)},
            )
