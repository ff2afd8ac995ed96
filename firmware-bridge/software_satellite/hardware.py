"""The parts of a board that MCP tools reach, and the tools for those that are fitted."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from software_satellite.board import Board
from software_satellite.mcp_server import McpServer, Tool, ToolError
from software_satellite.network import Network, post

BOUNDARY = "----ESP32_CAMERA_BOUNDARY"
CHUNK_BYTES = 512
PERCENT = {"type": "integer", "minimum": 0, "maximum": 100}
TEXT = {"type": "string"}


@dataclass
class Hardware:
    board: Board
    network: Network
    mcp: McpServer
    reboot: Callable[[], None]
    leave_network: Callable[[], None]
    volume: int = 70
    brightness: int = 75
    theme: str = "light"
    is_lamp_on: bool = False
    battery_level: int = 80
    is_charging: bool = False
    signal: str = "strong"
    photo: bytes | None = None  # a JPEG; a red square unless set

    def tools(self) -> list[Tool]:
        board = self.board
        tools = [
            Tool("self.get_device_status", "Volume, screen, battery and network.", self._status),
            Tool(
                "self.audio_speaker.set_volume",
                "Set the speaker's volume.",
                self._set,
                {"volume": PERCENT},
            ),
            Tool("self.system.reconfigure_wifi", "Set up Wi-Fi again.", self._leave_network),
        ]
        if board.has_screen:
            tools += [
                Tool(
                    "self.screen.set_brightness",
                    "Set the screen's brightness.",
                    self._set,
                    {"brightness": PERCENT},
                ),
                Tool(
                    "self.screen.set_theme",
                    "Set the screen's theme to light or dark.",
                    self._set_theme,
                    {"theme": TEXT},
                ),
            ]
        if board.has_lamp:
            tools += [
                Tool("self.lamp.get_state", "Whether the lamp is on.", self._lamp_state),
                Tool("self.lamp.turn_on", "Turn on the lamp.", partial(self._set, is_lamp_on=True)),
                Tool(
                    "self.lamp.turn_off", "Turn off the lamp.", partial(self._set, is_lamp_on=False)
                ),
            ]
        if board.has_camera:
            about = "Take a photo and answer a question about it."
            tools.append(
                Tool("self.camera.take_photo", about, self._take_photo, {"question": TEXT})
            )
        return tools + (self._user_tools() if board.is_at_least("2.0.0") else [])

    def _user_tools(self) -> list[Tool]:
        """Those that take an address are recorded, and never visit it."""
        tool = partial(Tool, is_user_only=True)
        url = {"url": TEXT}
        system = {"mac_address": self.board.mac, "application": {"version": self.board.firmware}}
        tools = [
            tool("self.get_system_info", "Describe the system.", lambda: system),
            tool("self.reboot", "Restart the device.", self._reboot),
            tool("self.upgrade_firmware", "Flash new firmware.", _accept, url),
            tool("self.assets.set_download_url", "Say where assets come from.", _accept, url),
        ]
        if self.board.has_screen:
            screen = {"width": 240, "height": 240, "monochrome": False}
            quality = {"quality": PERCENT | {"minimum": 1, "default": 80}}
            tools += [
                tool("self.screen.get_info", "Describe the screen.", lambda: screen),
                tool("self.screen.preview_image", "Show a picture.", _accept, url),
                tool("self.screen.snapshot", "Upload what is shown.", _accept, url | quality),
            ]
        return tools

    def _set(self, **values: object) -> bool:
        vars(self).update(values)
        return True

    def _set_theme(self, theme: str) -> bool:
        return theme in ("light", "dark") and self._set(theme=theme)

    def _lamp_state(self) -> dict[str, bool]:
        return {"power": self.is_lamp_on}

    def _reboot(self) -> bool:
        self.reboot()
        return True

    def _leave_network(self) -> bool:
        self.leave_network()
        return True

    def _status(self) -> dict[str, Any]:
        status: dict[str, Any] = {"audio_speaker": {"volume": self.volume}}
        if self.board.has_screen:
            status["screen"] = {"brightness": self.brightness, "theme": self.theme}
        if self.board.has_battery:
            status["battery"] = {"level": self.battery_level, "charging": self.is_charging}
        status["network"] = {"type": "wifi", "ssid": self.board.ssid, "signal": self.signal}
        return status | {"chip": {"temperature": 41.5}}

    async def _take_photo(self, question: str) -> object:
        try:
            return await self._upload(question, self.photo or _red_square())
        except OSError as error:
            if self.board.is_at_least("2.0.0"):
                raise ToolError(f"Failed to upload photo: {error}") from None
            return {"success": False, "message": f"Failed to upload photo: {error}"}

    async def _upload(self, question: str, jpeg: bytes) -> str:
        if not self.mcp.vision_url:
            raise OSError("initialize gave no vision url")
        headers = self.board.identity
        headers["Content-Type"] = f"multipart/form-data; boundary={BOUNDARY}"
        if self.mcp.vision_token:
            headers["Authorization"] = f"Bearer {self.mcp.vision_token}"
        part = f"--{BOUNDARY}\r\nContent-Disposition: form-data; name="
        chunks = [
            f'{part}"question"\r\n\r\n{question}\r\n'.encode(errors="replace"),
            f'{part}"file"; filename="camera.jpg"\r\nContent-Type: image/jpeg\r\n\r\n'.encode(),
            *(jpeg[start : start + CHUNK_BYTES] for start in range(0, len(jpeg), CHUNK_BYTES)),
            f"\r\n--{BOUNDARY}--\r\n".encode(),
        ]
        reply = await post(self.network, self.mcp.vision_url, headers, chunks)
        if reply.status != 200:
            raise OSError(f"status {reply.status}")
        return reply.body.decode(errors="replace")


def _accept(**arguments: object) -> bool:
    return True


def _red_square() -> bytes:
    from PIL import Image

    file = io.BytesIO()
    Image.new("RGB", (240, 240), "red").save(file, "JPEG")
    return file.getvalue()
