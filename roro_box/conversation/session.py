"""One place where people talk, a room or a chat session, as it stands between turns."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from roro_box import clock
from roro_box.allowance import Allowance
from roro_box.asker import Asker
from roro_box.conversation.prompting import Prompter
from roro_box.conversation.script import Script
from roro_box.language import ENDS_IN_A_QUESTION, Language
from roro_box.memory.memory import Memory, Saved
from roro_box.skills.registry import Satellite, Tool
from roro_box.store.database import logged
from roro_box.store.state import put_state

OFF_RECORD_S = 3600  # after the last turn
OFF_RECORD_PREFIX = "off-record/"
QUESTION_S = 60
TYPED_OVER_PER_S, TYPED_OVER_AT_ONCE = 2, 20  # messages that replace a reply in progress
LONGEST_QUEUE_S = 10  # a command that hangs must not hold up the next


@dataclass(frozen=True)
class Question:
    """One that has been heard."""

    answered_by: Tool
    person: str | None
    is_for_anyone: bool = False


class Session:
    def __init__(
        self,
        key: str,
        language: Language,
        off_record_until_s: float | None,
        memory: Memory,
        prompter: Prompter,
    ) -> None:
        self.key = key
        self.language = language
        self.person: str | None = None  # who was answered last
        self.answered_at_s = self.spoken_to_at_s = -math.inf
        self.cutting_in = Allowance(TYPED_OVER_PER_S, TYPED_OVER_AT_ONCE)
        self.last_source = ""
        self.last_things: tuple[float, Sequence[str]] = -math.inf, ()
        self.script: Script | None = None
        self.satellite: Satellite | None = None
        self.unanswered = ""  # words whose reply was cut before any of it was played
        self.unanswered_turn: Saved | None = None
        self.outages_told: dict[str, float] = {}
        self.asked: Tool | None = None  # by the latest command; it may never be heard
        self._question: Question | None = None
        self._questioned_at_s = self._secret_at_s = -math.inf
        self._off_record_until_s = off_record_until_s
        self._memory = memory
        self._prompter = prompter
        self._acting: asyncio.Task[str] | None = None
        self._running: set[asyncio.Task[str]] = set()

    def in_turn(self, command: Callable[[], Awaitable[str]], *, waits: bool) -> asyncio.Task[str]:
        """Commands run one after the other, and each to its end."""
        earlier = self._acting if waits else None

        async def run() -> str:
            if earlier and not earlier.done():
                await asyncio.wait([earlier], timeout=LONGEST_QUEUE_S)
            self.asked = None
            return await command()

        acting = asyncio.create_task(run())
        self._running.add(acting)  # the loop keeps only a weak reference
        acting.add_done_callback(self._running.discard)
        # Unless it is fetched, asyncio logs a failure's message, which may quote what was said.
        acting.add_done_callback(lambda done: done.cancelled() or done.exception())
        if waits:
            self._acting = acting
        return acting

    async def last_reply(self, asker: Asker) -> str:
        return (await self._prompter.history(self.key, asker)).last_reply

    async def has_asked(self, asker: Asker) -> bool:
        """Whether a bare yes or no would be an answer. In a phone call it usually is."""
        return bool(self.script or ENDS_IN_A_QUESTION.search(await self.last_reply(asker)))

    def last_speaker(self) -> tuple[str | None, float]:
        return self.person, clock.steady_s() - self.spoken_to_at_s

    def ask(self, answered_by: Tool | None) -> None:
        self.asked = answered_by

    def await_answer(self, question: Question | None) -> None:
        self.asked, self._question, self._questioned_at_s = None, question, clock.steady_s()
        if question and question.answered_by.is_secret:
            self._secret_at_s = clock.steady_s()

    @property
    def question(self) -> Question | None:
        return self._question if clock.steady_s() < self._questioned_at_s + QUESTION_S else None

    @property
    def expects_secret(self) -> bool:
        """Even while the question is being played, since the answer may cut in."""
        tool = self.question.answered_by if self.question else self.asked
        return bool(tool and tool.is_secret)

    @property
    def has_just_asked_secret(self) -> bool:
        return clock.steady_s() < self._secret_at_s + QUESTION_S

    @property
    def is_off_record(self) -> bool:
        return (self._off_record_until_s or 0) > clock.now().timestamp()

    async def set_off_record(self, is_off: bool) -> None:
        if is_off:
            await self.stay_off_record()
        elif self._off_record_until_s:
            stored = self._keep(None)
            await self._memory.drop_caches()  # or a reply on the record could repeat what was said
            await stored

    def stay_off_record(self) -> asyncio.Future[None]:
        return self._keep(clock.now().timestamp() + OFF_RECORD_S)

    async def end_lapsed_off_record(self) -> None:
        if not self.is_off_record:
            await self.set_off_record(False)

    def _keep(self, until_s: float | None) -> asyncio.Future[None]:
        """The time is stored, so that a restart cannot put a conversation back on the record."""
        self._off_record_until_s, key = until_s, OFF_RECORD_PREFIX + self.key
        return logged(self._memory.store.run(lambda db: put_state(db, key, until_s)))
