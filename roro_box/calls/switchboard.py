"""Every call begins and ends here, so the limits hold whoever asks."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from roro_box import clock
from roro_box.calls import history, lines
from roro_box.calls.call import Call, Ending
from roro_box.calls.history import CallRecord, Direction, Outcome, Purpose
from roro_box.calls.speakerphone import Speakerphone
from roro_box.clock import HOUR_S
from roro_box.conversation.services import Services
from roro_box.engines.interfaces import LanguageModel
from roro_box.errors import explain
from roro_box.language import Language
from roro_box.phone.contacts import Contacts
from roro_box.phone.line import CallAudio, Line, LineError, Stage
from roro_box.phone.numbers import EmergencyNumberError, dialable, spelt
from roro_box.skills.registry import RefusalError
from roro_box.store.database import logged

RINGS_FOR_S, SETTLE_S = 60, 0.3


class Switchboard:
    services: Services  # these two are set once the tools have been registered
    model: LanguageModel

    def __init__(self, line: Line, contacts: Contacts) -> None:
        self.line = line
        self.contacts = contacts
        self.call: Call | None = None  # the latest in which Roro spoke
        self._record: CallRecord | None = None  # of the call that the box is holding
        self._picked_up_s: float | None = None
        self._holding: asyncio.Task[None] | None = None
        self._placed_s: deque[float] = deque()
        self._tasks: set[asyncio.Task[None]] = set()

    @property
    def purpose(self) -> Purpose | None:
        return self._record.by if self._record else None

    @property
    def current(self) -> CallRecord | None:
        if not self._record or self._picked_up_s is None:
            return self._record
        return replace(self._record, seconds=round(clock.steady_s() - self._picked_up_s))

    def record_of(self, direction: Direction, number: str) -> CallRecord:
        """For a call that begins now."""
        contact = self.contacts.with_number(number)
        name = contact.name if contact else ""
        return CallRecord(clock.stamp(clock.now()), direction, number, name)

    def remember(self, record: CallRecord, outcome: Outcome) -> None:
        keep = partial(history.keep, replace(record, ending=outcome))
        logged(self.services.memory.store.run(keep))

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
        room = handset.room.name if (handset := self.services.handsets.get(key)) else ""
        await self._connect("household", language, number, join, longest_s, end, room)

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
        room: str = "",
    ) -> None:
        if number is not None:
            number = self.check(number, language)
            if purpose != "help":
                self._count(language)
        elif self.line.state.stage is not Stage.INCOMING or self.purpose:
            raise RefusalError(lines.NO_CALL[language])
        record = self.record_of("out" if number else "in", number or self.line.state.number)
        self._record = replace(record, by=purpose, room=room)
        begun = asyncio.get_running_loop().create_future()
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
                ending, self._picked_up_s = "hung_up", clock.steady_s()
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
                if not begun.done():
                    begun.set_result(False)
                self._release(ending if begun.result() else "failed")
                end(ending)

    def _release(self, outcome: Outcome) -> None:
        if outcome == "hung_up" and self._picked_up_s is None:
            outcome = "cancelled"
        record, self._record, self._picked_up_s = self.current, None, None
        assert record
        self.remember(record, outcome)
