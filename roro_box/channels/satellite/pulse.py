"""Whether a device is still there to hear a message. A power cut leaves its socket open."""

import asyncio
from collections.abc import Callable

from roro_box.channels.link import Link

PING_EVERY_S, PONG_WITHIN_S = 0.2, 1.0


class Pulse:
    def __init__(self, link: Link) -> None:
        self.is_lost = False  # until it answers after all
        self.matters = asyncio.Event()  # while something is said unasked
        self._link = link

    async def check(self) -> None:
        """Holds a message back until the device has answered."""
        if self.matters.is_set():
            await self._link.round_trip()

    async def watch(self, withdraw_message: Callable[[], None]) -> None:
        while await self.matters.wait():
            try:
                async with asyncio.timeout(PONG_WITHIN_S):
                    await self._link.round_trip()
            except TimeoutError:
                self.is_lost = True
                if self.matters.is_set():
                    withdraw_message()
                await self._link.round_trip()
                self.is_lost = False
            await asyncio.sleep(PING_EVERY_S)
