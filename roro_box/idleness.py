"""Whether anyone is in the middle of a turn, so that background work can keep out of the way."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any


class Idleness:
    def __init__(self) -> None:
        self._busy: set[object] = set()
        self._is_idle, self._is_busy = asyncio.Event(), asyncio.Event()
        self._is_idle.set()

    @property
    def is_busy(self) -> bool:
        return bool(self._busy)

    def report(self, who: object, *, is_busy: bool) -> None:
        (self._busy.add if is_busy else self._busy.discard)(who)
        (self._is_busy if self._busy else self._is_idle).set()
        (self._is_idle if self._busy else self._is_busy).clear()

    async def attempt(self, after_s: float, work: Callable[[], Coroutine[Any, Any, None]]) -> bool:
        """Waits for a lull and does the work. False if a turn began first, which cancels it."""

        async def wait_and_work() -> None:
            await asyncio.sleep(after_s)
            await work()

        await self._is_idle.wait()
        tasks = asyncio.create_task(wait_and_work()), asyncio.create_task(self._is_busy.wait())
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            if is_done := tasks[0].done():
                tasks[0].result()
            return is_done
        finally:
            for task in tasks:
                task.cancel()
