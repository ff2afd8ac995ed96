"""Named timers, and commands for later."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial

from roro_box import clock
from roro_box.agenda.agenda import Agenda
from roro_box.agenda.entries import Entry
from roro_box.agenda.when import When, say_duration
from roro_box.asker import Trust
from roro_box.home.house import House
from roro_box.home.names import Names
from roro_box.skills.notices import ringing
from roro_box.skills.phrasing import WHICH, ask, listed
from roro_box.skills.planning import any_time_in, length_in, plan_entry, where_it_rings
from roro_box.skills.registry import (
    WILDCARD,
    Arguments,
    Reading,
    RefusalError,
    Tool,
    ToolCall,
    schema,
    text,
    whole,
)
from roro_box.skills.wording import bare

SPOKEN_TIMERS, LONGEST_NAME_WORDS = 5, 4
DELAYABLE = {"turn_on", "turn_off", "set_light", "set_position", "set_fan_speed", "set_temperature"}

STARTED = {"en": "{} set for {}.", "zh": "{}设好了，{}。"}
TIMER = {"en": "timer", "zh": "计时器"}
HOW_LONG = {"en": "For how long?", "zh": "多长时间？"}
NO_TIMERS = {"en": "There are no timers.", "zh": "现在没有计时器。"}
NO_SUCH = {"en": "There's no such timer.", "zh": "没有这个计时器。"}
CANCELLED = {"en": "I've cancelled the {}.", "zh": "{}取消了。"}
ALL_CANCELLED = {"en": "All the timers are cancelled.", "zh": "计时器都取消了。"}
LEFT = {"en": "The {} has {} left.", "zh": "{}还剩{}。"}
PAUSED = {"en": "The {} is paused, with {} left.", "zh": "{}暂停了，还剩{}。"}
TOO_LITTLE = {"en": "It has only {} left.", "zh": "它只剩{}了。"}

_UNITS_S = {"hours": 3600, "minutes": 60, "seconds": 1}
_LENGTH = {unit: whole(0, 999) for unit in _UNITS_S}
_NAME = {"name": text("the timer's name, if it has one", 40)}
_NO_NAME = re.compile(
    r"\b(?:not|don't|no|never|i|you|he|she|we|they|it|is|was|if|when|how|why|what|set|start|the|an?|my"
    r"|cancel|stop)\b|[不别没我你他她吗怎把给的]|设置|取消|如果|已经|忘"
)
_SWITCHES = re.compile(r"\b(?:turn|switch|open|close|shut|dim|lock)\b|[开关]")
_TIMER_ZH = "(计时器|倒计时|定时器|计时|定时)"


def _seconds(arguments: Arguments, prefix: str = "") -> float:
    return float(sum(arguments.get(prefix + unit, 0) * size for unit, size in _UNITS_S.items()))


def _with_length(arguments: Arguments, reading: Reading) -> Arguments | None:
    """Checks the wildcards, which would otherwise match anything."""
    asked = dict(arguments)
    if span := asked.pop("span", None):
        if not (found := length_in(bare(span))):
            return None
        asked["seconds"], rest = found
        if rest := re.sub(r"^(?:for|called|named) (?:the )?|^的", "", rest):
            asked["name"] = rest
    if "name" in asked:
        name = asked["name"] = re.sub(r"^(?:the|my) |^一?个|的$", "", bare(asked["name"]))
        is_long = len(name.split()) > LONGEST_NAME_WORDS or len(name.encode()) > 40
        if not name or is_long or _NO_NAME.search(name) or length_in(name):
            return None
    return asked


def _as_a_start(arguments: Arguments, reading: Reading) -> Arguments | None:
    if not (words := arguments.get("conversation_command")):
        return _with_length(arguments, reading)
    command = reading.command_in(words := bare(words))
    if not command or command.tool not in DELAYABLE or reading.text.rstrip().endswith(("?", "？")):
        return None
    return {**arguments, "conversation_command": words, "command": command}


def _as_for_later(arguments: Arguments, reading: Reading) -> Arguments | None:
    """Such as "turn off the fan at ten"."""
    found = _SWITCHES.search(reading.wording) and any_time_in(bare(reading.text))
    if (
        not found
        or not (found[0].has_time or found[0].after_s)
        or re.search(r"\bfor \w", reading.wording)
    ):
        return None
    return (
        _as_a_start({"conversation_command": found[1], "when": found[0]}, reading)
        if found[1]
        else None
    )


class _Timers:
    def __init__(self, agenda: Agenda, house: House, tool_named: Callable[[str], Tool]) -> None:
        self._agenda = agenda
        self._house = house
        self._tool_named = tool_named

    async def start(self, call: ToolCall) -> str:
        asked, seconds = call.arguments, _seconds(call.arguments)
        if command := asked.get("command"):
            when = asked.get("when") or When(after_s=seconds)
            arguments = {**command.arguments, "later": when}
            later = replace(call, arguments=arguments, said=asked["conversation_command"])
            return await self._tool_named(command.tool).run(later)
        if not seconds:
            return ask(call, HOW_LONG[call.language], _length_answer, self.start)
        name = asked.get("name", "")
        entry, _ = await plan_entry(self._agenda, call, "timer", When(after_s=seconds), name)
        title = entry.name(call.language) if name else TIMER[call.language]
        said = STARTED[call.language].format(title, say_duration(seconds, call.language))
        return said[0].upper() + said[1:] + where_it_rings(self._agenda, call)

    async def cancel(self, call: ToolCall) -> str:
        outbox, named = self._agenda.outbox, call.arguments.get("name")
        rings = [n for n in ringing(outbox) if not named or Names([(n.label, n)]).best(named)]
        rings = [n for n in rings if n.snoozes_as == "timer" or call.by != "program"]
        length_s = _seconds(call.arguments, "start_")
        if rings and not any(entry.when.after_s == length_s for entry in self._running()):
            await outbox.settle(*rings)
            return ""

        async def remove(call: ToolCall, entry: Entry) -> str:
            await self._agenda.remove([entry])
            return CANCELLED[call.language].format(entry.name(call.language))

        return await self._with_one(call, remove)

    async def cancel_all(self, call: ToolCall) -> str:
        outbox = self._agenda.outbox
        rings = [notice for notice in ringing(outbox) if notice.snoozes_as == "timer"]
        await outbox.settle(*rings)
        if not rings or self._running():
            await self._agenda.remove(self._meant(call))
        return ALL_CANCELLED[call.language]

    async def status(self, call: ToolCall) -> str:
        told = [self._told(entry, call) for entry in self._meant(call)[:SPOKEN_TIMERS]]
        return " ".join(told)

    async def change(self, call: ToolCall, sign: int = 0, is_paused: bool | None = None) -> str:
        async def reset(call: ToolCall, entry: Entry) -> str:
            had_s, now = self._agenda.left_s(entry), clock.now()
            if (left_s := had_s + sign * _seconds(call.arguments)) < 1:
                had = say_duration(had_s, call.language)
                raise RefusalError(TOO_LITTLE[call.language].format(had))
            pauses = entry.paused_with_s is not None if is_paused is None else is_paused
            due, held_s = now + timedelta(seconds=left_s), left_s if pauses else None
            entry = replace(entry, set_at=now, due=due, paused_with_s=held_s)
            return self._told(await self._agenda.put(entry), call)

        return await self._with_one(call, reset, is_paused)

    def _told(self, entry: Entry, call: ToolCall) -> str:
        line = LEFT if entry.paused_with_s is None else PAUSED
        left = say_duration(self._agenda.left_s(entry), call.language)
        return line[call.language].format(entry.name(call.language), left)

    def _running(self) -> list[Entry]:
        return [entry for entry in self._agenda.entries if entry.kind in ("timer", "command")]

    def _meant(self, call: ToolCall) -> list[Entry]:
        if not (timers := self._running()):
            raise RefusalError(NO_TIMERS[call.language])
        asked = call.arguments
        if words := asked.get("name") or asked.get("area"):
            named = Names(((entry.label, entry) for entry in timers), in_part=True).best(words)
            timers = named or [t for t in timers if self._house.plan.is_one_room(t.room, words)]
        if seconds := _seconds(asked, "start_"):
            timers = [entry for entry in timers if entry.when.after_s == seconds]
        if not timers:
            raise RefusalError(NO_SUCH[call.language])
        return timers

    async def _with_one(
        self,
        call: ToolCall,
        act: Callable[[ToolCall, Entry], Awaitable[str]],
        is_to_pause: bool | None = None,
    ) -> str:
        timers = self._meant(call)
        timers = [t for t in timers if (t.paused_with_s is None) == is_to_pause] or timers
        timers = [entry for entry in timers if entry.room == call.asker.room] or timers
        names = [entry.name(call.language) for entry in timers]
        if len(set(names)) == 1:
            return await act(call, timers[0])

        def understand(said: str) -> Arguments | None:
            words = re.sub(r"^the |(?: one| timer|的?那个|的|计时器)$", "", bare(said))
            length = length_in(words)
            fitting = Names(((entry.label, entry) for entry in timers), in_part=True).best(words)
            fitting += [entry for entry in timers if length and entry.when.after_s == length[0]]
            return {"id": fitting[0].id} if fitting else None

        async def answered(answer: ToolCall) -> str:
            for entry in self._running():  # it may have run out meanwhile
                if entry.id == answer.arguments["id"]:
                    return await act(answer, entry)
            raise RefusalError(NO_SUCH[answer.language])

        choices = listed(names[:SPOKEN_TIMERS], call.language, is_choice=True)
        return ask(call, WHICH[call.language].format(choices), understand, answered)


def _length_answer(said: str) -> Arguments | None:
    found = length_in(bare(said).removeprefix("for "))
    return {"seconds": found[0]} if found and not found[1] else None


def tools(agenda: Agenda, house: House, tool_named: Callable[[str], Tool]) -> list[Tool]:
    timers = _Timers(agenda, house, tool_named)
    tool = partial(Tool, least_trust=Trust.AGENT, understand=_with_length)
    cues = re.compile(r"timer|count ?down|计时|定时", re.IGNORECASE)
    return [
        tool(
            "start_timer",
            "Start a countdown timer.",
            timers.start,
            sentences={
                "en": [
                    "<start_a> timer [[for|of|to] {span}]",
                    "<start_a> timer for [the] {timer_name:name} for {span}",
                    "<start_a> {timer_name:name} timer [for {span}]",
                    "<start_a> {span} timer [for [the] {timer_name:name}]",
                    "(timer [for]|count down [from]) {span}",
                ],
                "zh": [
                    f"[设|设置|定|开|来|开始][一][个]{_TIMER_ZH}[{{span}}]",
                    f"(设|设置|定|开|来)[一][个]{{span}}{_TIMER_ZH}",
                    f"{{span}}[的]{_TIMER_ZH}",
                ],
            },
            lists={"span": WILDCARD},
            rules={"start_a": "(set|start|create|make|put on|give me|i need) [a|an|the|another]"},
            intents=["HassStartTimer"],
            understand=_as_a_start,
            parameters=schema(**_LENGTH, **_NAME),
            title={"en": "start a timer of", "zh": "开始计时"},
            cues=cues,
            is_open_ended=True,
        ),
        tool(
            "do_later",
            "Carry out a command at a time of day, once or repeating.",
            timers.start,
            sentences={"en": ["{timer_command}"], "zh": ["{timer_command}"]},
            understand=_as_for_later,
        ),
        tool(
            "cancel_timer",
            "Cancel a timer, or stop one that is ringing.",
            timers.cancel,
            sentences={
                "en": ["(delete|clear|remove|turn off|end) [the|my] [{timer_name:name}] timer"],
                "zh": ["(关掉|关闭|删掉)[{timer_name:name}](计时器|倒计时)"],
            },
            intents=["HassCancelTimer"],
            parameters=schema(**_NAME),
            title={"en": "cancel the timer", "zh": "取消计时器"},
            cues=cues,
        ),
        tool(
            "cancel_all_timers",
            "Cancel every timer.",
            timers.cancel_all,
            intents=["HassCancelAllTimers"],
        ),
        tool(
            "timer_status",
            "Tell how long the timers have left.",
            timers.status,
            sentences={
                "en": [
                    "how (long|much time|much longer) [is] left",
                    "how much longer on [the|my] [{timer_name:name}] timer",
                    "(what|which) timers (are [set|running]|do i have)",
                    "(list|check) [the|my] timer[s]",
                ],
                "zh": ["[倒计时|计时器]还(剩|有)(多久|多长时间|几分钟)", "有(哪些|几个)计时器"],
            },
            intents=["HassTimerStatus"],
            parameters=schema(**_NAME),
            cues=cues,
            changes_things=False,
        ),
        tool(
            "extend_timer",
            "Add time to a timer.",
            partial(timers.change, sign=1),
            sentences={"en": ["add [another] {span} to [the|my] [{timer_name:name}] timer"]},
            intents=["HassIncreaseTimer"],
        ),
        tool(
            "shorten_timer",
            "Take time off a timer.",
            partial(timers.change, sign=-1),
            intents=["HassDecreaseTimer"],
        ),
        tool(
            "pause_timer",
            "Pause a timer.",
            partial(timers.change, is_paused=True),
            intents=["HassPauseTimer"],
        ),
        tool(
            "resume_timer",
            "Resume a timer.",
            partial(timers.change, is_paused=False),
            intents=["HassUnpauseTimer"],
        ),
    ]
