"""The prompt for a turn: the character, the history, what has changed, and what is recalled."""

import json
from collections import OrderedDict
from dataclasses import replace
from datetime import datetime

from roro_box import clock
from roro_box.asker import Asker
from roro_box.conversation.history import History, Message
from roro_box.engines.interfaces import Prompt
from roro_box.errors import explain
from roro_box.language import WEEKDAYS, Language
from roro_box.memory.dates import short_date
from roro_box.memory.memory import Memory
from roro_box.memory.scope import Scope
from roro_box.persona.describing import standing_prompt
from roro_box.persona.personas import Personas

# A satellite reconnects for each conversation. Its history waits in memory, to match the cache.
KEPT_HISTORIES = 64
GUEST_STAYS_S = 300  # after that, it may be another guest
RECALLED_TOKENS = 57  # on a Pi, most of a second
_PARTS_OF_DAY = (5, "night"), (12, "morning"), (18, "afternoon"), (22, "evening"), (24, "night")


class Prompter:
    def __init__(self, memory: Memory, personas: Personas, history_tokens: int) -> None:
        self._memory = memory
        self._personas = personas
        self._history_tokens = history_tokens
        self._histories: OrderedDict[str, tuple[History, float]] = OrderedDict()
        memory.on_forget.append(self._histories.clear)

    async def history(self, conversation: str, asker: Asker) -> History:
        """Each person has their own with each character, so neither can leak into another's."""
        key, now_s = (
            json.dumps([conversation, asker.person, asker.character]),
            clock.now().timestamp(),
        )
        if (
            key in self._histories
            and not Scope.of(asker)
            and self._histories[key][1] < now_s - GUEST_STAYS_S
        ):
            del self._histories[key]
        while key not in self._histories:
            forgettings = self._memory.forgettings
            turns = await self._memory.recent(conversation, asker)
            if forgettings == self._memory.forgettings:
                self._histories.setdefault(key, (History(key, self._history_tokens, turns), now_s))
        history, _ = self._histories.pop(key)
        self._histories[key] = history, now_s
        if len(self._histories) > KEPT_HISTORIES:
            self._histories.popitem(last=False)
        return history

    async def opening(self, conversation: str, asker: Asker, language: Language) -> Prompt:
        """The next prompt, up to where its words will go."""
        history, moment = await self.history(conversation, asker), clock.now()
        if history.routine[0] != moment.hour:
            history.routine = moment.hour, await self._memory.routine(asker, moment)
        return self.prompt(history, asker, self._message(history, asker, "", language))

    async def message(
        self, history: History, asker: Asker, said: str, language: Language
    ) -> Message:
        message = self._message(history, asker, said, language)
        try:
            recalled = await self._memory.recall(
                asker, said, language, history.holds, RECALLED_TOKENS
            )
        except Exception as error:  # a forgetful answer is better than none
            explain(error)
            return message
        return replace(message, recalled=recalled)

    def prompt(self, history: History, asker: Asker, message: Message) -> Prompt:
        return history.prompt(standing_prompt(self._personas.character(asker)), message)

    def _message(self, history: History, asker: Asker, said: str, language: Language) -> Message:
        moment, (hour, routine) = clock.now(), history.routine
        habit = f'Around now they often say "{routine}"' if routine and hour == moment.hour else ""
        notes = {"time": _time_note(moment), **self._personas.notes(asker), "habit": habit}
        return history.message(said, language, notes)


def _time_note(moment: datetime) -> str:
    part = next(name for until_hour, name in _PARTS_OF_DAY if moment.hour < until_hour)
    day = short_date(moment.date(), moment.date(), "en")
    return f"It is {WEEKDAYS[moment.weekday()]} {part}, {day} {moment.year}."
