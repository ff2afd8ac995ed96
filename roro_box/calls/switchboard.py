"""Every call begins and ends here, so the limits hold whoever asks."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, Literal

from roro_box.calls import lines
from roro_box.calls.call import Call, Ending
from roro_box.calls.speakerphone import Speakerphone
from roro_box.conversation.services import Services
from roro_box.engines.interfaces import LanguageModel
from roro_box.errors import explain
from roro_box.language import Language
from roro_box.phone.contacts import Contacts
from roro_box.phone.line import CallAudio, Line, LineError, Stage
from roro_box.phone.numbers import EmergencyNumberError, dialable, spelt
from roro_box.skills.registry import RefusalError

RINGS_FOR_S, HOUR_S, SETTLE_S = 60, 3600, 0.3

Purpose = Literal["agent", "household", "message", "help"]


class Switchboard:
    services: Services  # these two are set once the tools have been registered
    model: LanguageModel

    def __init__(self, line: Line, contacts: Contacts) -> None:
        self.line = line
        self.contacts = contacts
        self.purpose: Purpose | None = None
        self.call: Call | None = None  # the latest in which Roro spoke
        self._holding: asyncio.Task[None] | None = None
        self._placed_s: deque[float] = deque()
        self._tasks: set[asyncio.Task[None]] = set()

    def name_of(self, number: str, language: Language) -> str:
        if contact := self.contacts.with_number(number):
            return contact.name
        return (
            spelt(number, language)
            if number
            else {"en": "a withheld number", "zh": "未知号码"}[language]
        )

    def check(self, number: str, language: Language) -> str:
        """The number as it will be dialled, if it can be now."""
        try:
            number = dialable(number)
        except EmergencyNumberError:
            own = self.services.settings.phone.emergency_number
            raise RefusalError(lines.dial_it_yourself(language, own)) from None
        if self.line.state.stage is Stage.ABSENT:
            raise RefusalError(lines.NO_PHONE[language])
        # The owner's own call may have ended since, and dialling finds that out.
        if self.line.state.stage not in (Stage.IDLE, Stage.BUSY) or self.purpose:
            raise RefusalError(lines.IN_A_CALL[language])
        return number

    async def connect_roro(self, purpose: Purpose, language: Language, number: str | None) -> Call:
        """Dials, or with no number answers. It returns before they pick up."""
        call = Call(self.services, language)
        longest_s = self.services.settings.phone.longest_call_s

        def end(ending: Ending) -> None:
            call.ending = ending

        await self._connect(purpose, language, number, call.run, longest_s, end)
        self.call = call
        return call

    async def connect_room(
        self,
        key: str,
        language: Language,
        number: str | None,
        end: Callable[[Ending], None],
    ) -> None:
        """Joins the conversation with this key, if it is still open when they pick up."""

        async def join(audio: CallAudio) -> None:
            if (handset := self.services.handsets.get(key)) and handset.wire.is_duplex():
                await Speakerphone(self.services, handset, audio).run()

        longest_s = self.services.settings.phone.longest_speakerphone_s
        await self._connect("household", language, number, join, longest_s, end)

    async def hang_up(self) -> None:
        if (holding := self._holding) and not holding.done():
            await asyncio.sleep(0)  # a task that is cancelled before it starts never tidies up
            if not holding.cancelling():
                holding.cancel()
            await asyncio.wait([holding])

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """For work that outlives the turn or the request that began it."""

        def forget(done: asyncio.Task[None]) -> None:
            self._tasks.discard(done)
            if not done.cancelled() and isinstance(error := done.exception(), Exception):
                explain(error)

        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(forget)
        return task

    async def close(self) -> None:
        for task in (tasks := [*self._tasks]):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _connect(
        self,
        purpose: Purpose,
        language: Language,
        number: str | None,
        talk: Callable[[CallAudio], Awaitable[None]],
        longest_s: float,
        end: Callable[[Ending], None],
    ) -> None:
        if number is not None:
            number = self.check(number, language)
            if purpose != "help":
                self._count(language)
        elif self.line.state.stage is not Stage.INCOMING or self.purpose:
            raise RefusalError(lines.NO_CALL[language])
        self.purpose, begun = purpose, asyncio.get_running_loop().create_future()
        self._holding = self.spawn(self._hold(number, begun, talk, longest_s, end))
        try:
            has_begun = await asyncio.shield(begun)
        except asyncio.CancelledError:  # nobody is left to speak in it
            await self.hang_up()
            raise
        if not has_begun:
            raise RefusalError(lines.PHONE_FAILED[language])

    def _count(self, language: Language) -> None:
        now_s = asyncio.get_running_loop().time()
        while self._placed_s and self._placed_s[0] < now_s - HOUR_S:
            self._placed_s.popleft()
        if len(self._placed_s) >= self.services.settings.phone.calls_per_hour:
            raise RefusalError(lines.TOO_MANY[language])
        self._placed_s.append(now_s)

    async def _hold(
        self,
        number: str | None,
        begun: asyncio.Future[bool],
        talk: Callable[[CallAudio], Awaitable[None]],
        longest_s: float,
        end: Callable[[Ending], None],
    ) -> None:
        line = self.line
        ending: Ending = "no_answer"
        try:
            await (line.answer() if number is None else line.dial(number))
            begun.set_result(True)
            async with asyncio.timeout(RINGS_FOR_S):
                while (state := line.state).stage in (Stage.DIALLING, Stage.INCOMING):
                    await line.changed(state)
            if state.stage is Stage.ACTIVE:
                ending = "hung_up"
                async with asyncio.timeout(longest_s), line.audio() as audio:
                    await talk(audio)
                await asyncio.sleep(SETTLE_S)  # the audio may end before the phone says why
        except TimeoutError:
            ending = "time_limit" if ending == "hung_up" else ending
        except asyncio.CancelledError:
            ending = "hung_up"
            raise
        except LineError as error:
            explain(error)
        finally:
            if line.state.stage is Stage.ABSENT:
                ending = "link_lost"
            try:
                with suppress(LineError, TimeoutError):
                    if line.state.stage in (Stage.DIALLING, Stage.ACTIVE):
                        await line.hang_up()
                    async with asyncio.timeout(2):  # so that the next call can be placed at once
                        while (state := line.state).stage in (Stage.DIALLING, Stage.ACTIVE):
                            await line.changed(state)
            finally:
                self.purpose = None
                if not begun.done():
                    begun.set_result(False)
                end(ending)
