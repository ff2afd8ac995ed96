"""Joins the strict satellite to a server without a socket, so that both run on the fake clock."""

import asyncio
import json
from contextlib import asynccontextmanager
from dataclasses import dataclass

from software_satellite.board import Board, Flash
from software_satellite.device import Device
from software_satellite.record import Record

from roro_box.asker import Asker, Trust
from roro_box.channels.satellite.channel import SatelliteChannel
from roro_box.channels.satellite.framing import Framing
from tests.channels.wire import FakeLink
from tests.clock import now
from tests.fakes import House


class MemoryLink(FakeLink):
    """The server's end. `sent` and `received` hold (time, message), with text parsed."""

    def __init__(self, headers):
        super().__init__()
        self.headers = headers
        self.received = []
        self.dropped_at = None
        self.downlink = asyncio.Queue()
        self.on_message = lambda message: self.downlink.put_nowait(
            json.dumps(message) if isinstance(message, dict) else message
        )

    def close(self):
        super().close()
        self.downlink.put_nowait(None)


@dataclass
class _DeviceEnd:
    link: MemoryLink

    async def send(self, message):
        try:
            parsed = message if isinstance(message, bytes) else json.loads(message)
        except ValueError:
            parsed = message
        self.link.received.append((now(), parsed))
        self.link.deliver(message)

    async def messages(self):
        while (message := await self.link.downlink.get()) is not None:
            yield message

    async def drop(self):
        self.link.dropped_at = now()
        self.link.deliver(None)


class MemoryNetwork:
    """Runs `serve(link)` for each connection, and `post(url, headers, body)` for each request."""

    def __init__(self, serve=None, post=None):
        self.links = []
        self._serve, self._post = serve, post
        self._servers = []

    async def post(self, url, headers, body):
        if not self._post:
            raise ConnectionRefusedError("nothing answers HTTP")
        return await self._post(url, headers, body if isinstance(body, bytes) else b"".join(body))

    async def connect(self, url, headers):
        self.links.append(link := MemoryLink(headers))
        self._servers.append(server := asyncio.create_task(self._serve(link)))
        server.add_done_callback(lambda _: link.downlink.put_nowait(None))
        return _DeviceEnd(link)

    async def __aenter__(self):
        return self

    async def __aexit__(self, *error):
        await asyncio.gather(*self._servers)


@dataclass
class Bench:
    house: House
    device: Device
    record: Record
    links: list[MemoryLink]


@asynccontextmanager
async def a_satellite(house=None, *, framing=1, listening=True, serve=None, post=None, **board):
    """A paired device in the hall, which hears `house.person`. `board` holds `Board`'s fields."""
    house = house or House()
    board = Board(**board)

    async def serve_channel(link):
        framing = Framing.named(link.headers["Protocol-Version"])
        channel = SatelliteChannel(link, house.services, framing)
        await channel.run(board.mac, Asker(Trust.ROOM, "hall"))

    flash = Flash.paired("ws://127.0.0.1:8090/ws/xiaozhi", "token", framing)
    async with (
        MemoryNetwork(serve or serve_channel, post) as network,
        Device(network, flash, board) as device,
    ):
        microphone = asyncio.create_task(house.person.microphone(device.hear))
        try:
            if listening:
                await device.press_button()
            yield Bench(house, device, device.record, network.links)
        finally:
            microphone.cancel()
