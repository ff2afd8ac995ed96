"""The version check that a device makes once at each boot, and its activation."""

import asyncio
import hmac
import secrets
from contextlib import suppress
from typing import Any, Literal

from software_satellite.board import Board, Flash, version_parts
from software_satellite.network import Network, Reply, post
from software_satellite.packets import json_object, to_json
from software_satellite.record import Crash, Record

TRIES, FIRST_RETRY_S, HURRIED_RETRY_S = 10, 10, 1
POLLS, PENDING_S, REFUSED_S = 10, 3, 10
LONGEST_KEY = 15
SAFE_REPLY_BYTES = 4096


class Boot:
    def __init__(self, network: Network, board: Board, flash: Flash, record: Record) -> None:
        self.code: str | None = None  # while it waits to be paired
        self.transport: Literal["websocket", "mqtt"] = "mqtt" if flash.ota_url else "websocket"
        self.local_time_ms: float | None = None  # as the server set it
        self.upgrade_url: str | None = None  # what a real device would now flash
        self.hurry = asyncio.Event()  # the button
        self._network, self._board, self._flash, self._record = network, board, flash, record

    async def run(self) -> None:
        failures = 0
        while self._flash.ota_url:
            try:
                reply = await self._check()
            except OSError as error:
                self._record.add("error", f"the version check failed: {error}")
                failures += 1
                if failures == TRIES:
                    self.transport = "mqtt"
                    return
                await self._wait(FIRST_RETRY_S * 2 ** (failures - 1))
                continue
            failures = 0
            self._apply(reply)
            if not isinstance(activation := reply.get("activation"), dict):
                self.code = None
                return
            await self._activate(activation)

    async def _check(self) -> dict[str, Any]:
        reply = await self._post(self._flash.ota_url, self._description())
        if reply.status != 200:
            raise OSError(f"status {reply.status}")
        if len(reply.body) >= SAFE_REPLY_BYTES:
            self._record.add("note", "the reply to the version check is 4 KB or more")
        if (sections := json_object(reply.body)) is None:
            raise OSError("the reply is not a JSON object")
        return sections

    def _apply(self, reply: dict[str, Any]) -> None:
        self.transport = "mqtt"
        for name, stored in ("websocket", self._flash.websocket), ("mqtt", self._flash.mqtt):
            if isinstance(section := reply.get(name), dict):
                _store(section, stored)
                self.transport = "websocket" if name == "websocket" else "mqtt"
        match reply.get("server_time"):
            case {"timestamp": int(ms) | float(ms), "timezone_offset": int(minutes)}:
                self.local_time_ms = ms + minutes * 60_000
            case {"timestamp": int(ms) | float(ms)}:
                self.local_time_ms = ms
        match reply.get("firmware"):
            case {"version": str(version), "url": str(url), **more}:
                is_newer = version_parts(version) > version_parts(self._board.firmware)
                if is_newer or more.get("force") == 1:
                    self.upgrade_url = url
                    self._record.add("note", f"a real device would now flash version {version}")

    async def _activate(self, activation: dict[str, Any]) -> None:
        if isinstance(code := activation.get("code"), str):
            self.code = code
            self._record.add("code", code)
        if "code" in activation and not (isinstance(code, str) and code.isdecimal()):
            self._record.add("note", "only a string of digits can be read aloud as a code")
        if isinstance(message := activation.get("message"), str):
            self._record.add("subtitle", message)
        challenge = activation.get("challenge")
        for _ in range(POLLS):
            status = await self._poll(challenge) if isinstance(challenge, str) else None
            if status == 200:
                return
            await asyncio.sleep(PENDING_S if status == 202 else REFUSED_S)

    async def _poll(self, challenge: str) -> int | None:
        proof = {}
        if serial_number := self._board.serial_number:
            vendors_key = secrets.token_bytes(32)
            proof = {
                "algorithm": "hmac-sha256",
                "serial_number": serial_number,
                "challenge": challenge,
                "hmac": hmac.digest(vendors_key, challenge.encode(), "sha256").hex(),
            }
        url = self._flash.ota_url.removesuffix("/") + "/activate"
        try:
            return (await self._post(url, to_json(proof))).status
        except OSError:
            return None

    async def _wait(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.hurry.wait(), seconds)
            await asyncio.sleep(HURRIED_RETRY_S)

    async def _post(self, url: str, body: str) -> Reply:
        board = self._board
        headers = board.identity | {
            "User-Agent": f"{board.name}/{board.firmware}",
            "Accept-Language": board.language,
            "Content-Type": "application/json",
            "Activation-Version": "2" if board.serial_number else "1",
        }
        if board.serial_number:
            headers["Serial-Number"] = board.serial_number
        return await post(self._network, url, headers, body.encode())

    def _description(self) -> str:
        board = self._board
        network = {"ssid": None, "rssi": -55, "ip": "127.0.0.1", "mac": board.mac}
        description = {
            "version": 2,
            "language": board.language,
            "flash_size": 16 << 20,
            "mac_address": board.mac,
            "uuid": board.client_id,
            "chip_model_name": "esp32c3" if board.has_small_chip else "esp32s3",
            "application": {"name": "xiaozhi", "version": board.firmware},
            "display": {"monochrome": False, "width": 240, "height": 240},
            "board": {"type": board.name, "name": board.name} | network,
        }
        # The firmware does not escape it, so an odd name makes the body invalid.
        return to_json(description).replace('"ssid":null', f'"ssid":"{board.ssid}"')


def _store(section: dict[str, Any], stored: dict[str, str | int]) -> None:
    """Key by key, so one that is left out keeps the last server's value."""
    for key, value in section.items():
        if len(key.encode()) > LONGEST_KEY:
            raise Crash(f"the key name {key!r} is over {LONGEST_KEY} characters")
        if type(value) in (str, int):
            stored[key] = value
