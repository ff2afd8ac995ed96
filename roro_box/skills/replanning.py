"""Alarms and reminders that are set already: listing, moving and cancelling them."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import datetime, time, timedelta

from roro_box import clock
from roro_box.agenda.agenda import Agenda
from roro_box.agenda.entries import Entry, EntryKind
from roro_box.agenda.when import NoSuchTimeError, When, find_when, say_moment, say_when
from roro_box.asker import GUEST, Trust
from roro_box.memory.scope import Scope
from roro_box.memory.terms import gist_of
from roro_box.numerals import with_digits
from roro_box.skills.notices import ringing
from roro_box.skills.phrasing import WHICH, ask, confirm, listed
from roro_box.skills.planning import (
    ALARM_SET,
    IS_PAST,
    of_an_alarm,
    plan_entry,
    reworded,
    substance,
    where_it_rings,
)
from roro_box.skills.registry import (
    Arguments,
    Reading,
    RefusalError,
    Tool,
    ToolCall,
    choices,
    schema,
    text,
)
from roro_box.skills.wording import bare

SPOKEN_ENTRIES = 6

NONE_SET = {
    "alarm": {"en": "There are no alarms.", "zh": "现在没有闹钟。"},
    "reminder": {"en": "There are no reminders.", "zh": "现在没有提醒。"},
}
NO_SUCH = {"en": "I found none like that.", "zh": "我没找到这一个。"}
CANCELLED = {"en": "Cancelled: {}.", "zh": "取消了：{}。"}
ALL_CANCELLED = {"en": "I've cancelled all {}.", "zh": "{}个都取消了。"}
FOR_GOOD = {
    "en": "That one is set for {}. Shall I cancel it for good?",
    "zh": "这个定的是{}，以后都不要了吗？",
}
SKIPPED = {"en": "I'll skip {}. The next is {}.", "zh": "{}这次跳过，下一次是{}。"}

_NAMES_A_HALF = re.compile(
    r"(?<![a-z])[ap] ?m\b|morning|evening|night|noon|[早晚午晨夜]"
    r"|(?<![\d:.])(?:1[3-9]|2\d|0\d)[:.点]"
)
_PLACES = {"first": 0, "second": 1, "third": 2, "last": -1, "第一": 0, "第二": 1, "第三": 2}


def _time_in(words: str) -> tuple[When, str] | None:
    try:
        return find_when(of_an_alarm(re.sub(r"'s\b", "", words)), clock.now(), is_waking=True)
    except NoSuchTimeError:
        return None


def _is_vague(words: str) -> bool:
    """As "7" is, which fits both sevens of a day."""
    return not _NAMES_A_HALF.search(with_digits(words))


def _names_a_day(when: When) -> bool:
    return when.days_ahead is not None or bool(when.weekdays or when.day)


def _is_on_the_day(entry: Entry, when: When) -> bool:
    if when.repeats:
        return entry.when.repeats and (entry.when.weekdays == when.weekdays)
    if not _names_a_day(when):
        return True
    if when.weekdays:
        own = entry.when.weekdays * entry.when.repeats or [entry.due.astimezone().weekday()]
        if {*own} & {*when.weekdays}:
            return True
    if not (end := replace(when, hour=23, minute=59).next_after(clock.now())):
        return False
    eve = datetime.combine(end.date(), time()).astimezone() - timedelta(seconds=1)
    again = entry.when.repeats and entry.when.days_ahead is None and entry.when.next_after(eve)
    return any(due and due.astimezone().date() == end.date() for due in (entry.due, again))


def _is_at_the_hour(entry: Entry, when: When, is_vague: bool) -> bool:
    at = entry.due.astimezone()
    if not when.has_time:
        return is_vague or (at.hour < 12) == (when.hour < 12)
    return not (at.hour - when.hour) % (12 if is_vague else 24) and at.minute == when.minute


def _fitting(entries: list[Entry], words: str) -> list[Entry]:
    """Those that fit all that is said of their day, their time and their subject."""
    when, rest = _time_in(words) or (None, words)
    wanted = gist_of(substance(reworded(rest.removeprefix("alarm"))))
    if not when:
        return [entry for entry in entries if wanted and wanted <= gist_of(entry.label)]
    if when.after_s:
        return [entry for entry in entries if entry.when.after_s == when.after_s]
    return [
        entry
        for entry in entries
        if _is_on_the_day(entry, when)
        and _is_at_the_hour(entry, when, _is_vague(words))
        and (not entry.label or wanted <= gist_of(entry.label))
    ]


def _moved(entry: Entry, words: str) -> When:
    """It keeps its days and its half of the day, unless others are named."""
    when, _ = _time_in(words) or (entry.when, "")
    at = entry.due.astimezone()
    if when.after_s or entry.is_countdown:
        return when
    if not when.has_time:
        when = replace(when, hour=at.hour, minute=at.minute, has_time=True)
    elif _is_vague(words):
        hours = when.hour % 12, when.hour % 12 + 12
        when = replace(when, hour=min(hours, key=lambda hour: abs(hour - at.hour)))
    if _names_a_day(when) or when.repeats:
        return when
    if entry.when.repeats:
        return replace(entry.when, hour=when.hour, minute=when.minute)
    return replace(when, year=at.year, month=at.month, day=at.day)


def _with_a_time(arguments: Arguments, reading: Reading) -> Arguments | None:
    found = _time_in(bare(arguments["about"]))
    is_time = found and not substance(found[1].removeprefix("alarm"))
    is_alarms = "ahead" not in arguments or _time_in(bare(arguments["ahead"]))
    return {**arguments, "sort": "alarm"} if is_time and is_alarms else None


def _described(entry: Entry, call: ToolCall) -> str:
    when = entry.when if entry.when.repeats else When()
    moment = say_when(when, entry.due, clock.now(), call.language)
    comma = "，" if call.language == "zh" else ", "
    return f"{moment}{comma}{entry.label}" if entry.label else moment


class _Book:
    def __init__(self, agenda: Agenda) -> None:
        self._agenda = agenda

    async def tell(self, call: ToolCall) -> str:
        entries = self._visible(call)[: None if call.by == "program" else SPOKEN_ENTRIES]
        told = [_described(entry, call) for entry in entries]
        stop = "。" if call.language == "zh" else ". "
        return "".join(one[0].upper() + one[1:] + stop for one in told).strip()

    async def cancel(self, call: ToolCall) -> str:
        asked, outbox = call.arguments, self._agenda.outbox
        words = " ".join(bare(asked[part]) for part in ("ahead", "about", "which") if part in asked)
        if asked["sort"] == "alarm" and not words and (rings := ringing(outbox)):
            await outbox.settle(*rings)
            if "all" not in asked:
                return ""  # and it still repeats tomorrow
            if not any(entry.kind == "alarm" for entry in self._agenda.entries):
                return ""
        if "all" in asked:
            await self._agenda.remove(entries := self._visible(call))
            return ALL_CANCELLED[call.language].format(len(entries))

        async def cancel_one(call: ToolCall, entry: Entry) -> str:
            return await self._cancel_one(call, entry, words)

        return await self._with_one(call, words, cancel_one)

    async def move(self, call: ToolCall) -> str:
        words = bare(call.arguments["about"])

        async def reset(call: ToolCall, entry: Entry) -> str:
            when, now = _moved(entry, words), clock.now()
            if not (due := when.next_after(now)):
                raise RefusalError(IS_PAST[call.language])
            await self._agenda.put(replace(entry, when=when, set_at=now, due=due, rang_at=None))
            return ALARM_SET[call.language].format(say_when(when, due, now, call.language))

        if not any(e.kind == "alarm" for e in self._agenda.entries) and (found := _time_in(words)):
            _, phrase = await plan_entry(self._agenda, call, "alarm", found[0])
            return ALARM_SET[call.language].format(phrase) + where_it_rings(self._agenda, call)
        return await self._with_one(call, bare(call.arguments.get("ahead", "")), reset)

    async def _cancel_one(self, call: ToolCall, entry: Entry, words: str) -> str:
        """ "Turn off the alarm" or "cancel tomorrow's" seldom means every morning from now on."""

        async def remove(answer: ToolCall) -> str:
            await self._agenda.remove([entry])
            return CANCELLED[answer.language].format(_described(entry, answer))

        when, _ = _time_in(words) or (None, "")
        is_for_a_day = when and _names_a_day(when) and not when.repeats
        if not entry.when.repeats or (not is_for_a_day and (words or call.by == "program")):
            return await remove(call)
        once, due = replace(entry, when=When()), entry.when.next_after(entry.due)
        if when and due and not entry.is_countdown and _is_on_the_day(once, when):
            await self._agenda.put(replace(entry, due=due, rang_at=entry.due))
            moments = (say_moment(at, clock.now(), call.language) for at in (entry.due, due))
            return SKIPPED[call.language].format(*moments)
        return confirm(call, FOR_GOOD[call.language].format(_described(entry, call)), remove)

    async def _with_one(
        self, call: ToolCall, words: str, act: Callable[[ToolCall, Entry], Awaitable[str]]
    ) -> str:
        async def choose(call: ToolCall) -> str:
            ids = call.arguments["ids"]  # one may have rung meanwhile
            if not (entries := [entry for entry in self._visible(call) if entry.id in ids]):
                raise RefusalError(NO_SUCH[call.language])
            told = [_described(entry, call) for entry in entries]
            if len(set(told)) == 1:
                return await act(call, entries[0])

            def understand(said: str) -> Arguments | None:
                words = re.sub("^the | one$|那?个$", "", bare(said))
                is_place = words in _PLACES and _PLACES[words] < len(entries)
                found = [entries[_PLACES[words]]] if is_place else _fitting(entries, words)
                return {"ids": [entry.id for entry in found]} if found else None

            offered = listed(told[:SPOKEN_ENTRIES], call.language, is_choice=True)
            return ask(call, WHICH[call.language].format(offered), understand, choose)

        entries = _fitting(self._visible(call), words) if words else self._visible(call)
        ids = [entry.id for entry in entries]
        return await choose(replace(call, arguments={**call.arguments, "ids": ids}))

    def _visible(self, call: ToolCall) -> list[Entry]:
        """A reminder is as private as anything else that someone has said."""
        kind: EntryKind = call.arguments["sort"]
        asker, entries = call.asker, [e for e in self._agenda.entries if e.kind == kind]
        if kind == "reminder" and not Scope.of(asker):
            own = call.dialogue.key, asker.person
            entries = [entry for entry in entries if (entry.conversation, entry.person) == own]
        elif kind == "reminder":
            entries = [entry for entry in entries if entry.person in (None, GUEST, asker.person)]
        if not entries:
            raise RefusalError(NONE_SET[kind][call.language])
        return entries


def tools(agenda: Agenda) -> list[Tool]:
    book = _Book(agenda)
    sort = {"enum": ["alarm", "reminder"]}
    cues = re.compile(r"alarm|remind|闹钟|提醒", re.IGNORECASE)
    return [
        Tool(
            "list_alarms",
            "List the alarms or the reminders.",
            book.tell,
            Trust.AGENT,
            {
                "en": [
                    "(list|read|show|check|what are) [me] [all] [my|the] {sort}",
                    "(what|which) {sort} (do i have|are set|are there|have i [got|set])",
                    "(do i have|are there|is there) (any|an|a) {sort} [set]",
                    "is (my|the) {sort} (set|on)",
                    "(when|what time) is (my|the) [next] {sort} [set for]",
                ],
                "zh": [
                    "[我][都](有|定了|设了)(哪些|什么|几个){sort}",
                    "(查看|列出|看看)[我的|所有][的]{sort}",
                    "[我的]{sort}[是|定的]几点[的]",
                ],
            },
            {"sort": choices({"(alarm[s]|闹钟|闹铃)": "alarm", "(reminder[s]|提醒)": "reminder"})},
            parameters=schema("sort", sort=sort),
            cues=cues,
            changes_things=False,
            is_recorded=False,
        ),
        Tool(
            "cancel_alarm",
            "Cancel an alarm or a reminder.",
            book.cancel,
            Trust.AGENT,
            {
                "en": [
                    "(cancel|delete|remove|clear|turn off) [my|the] [{ahead}] {sort} "
                    "[(for|at|to|about) {about}]",
                    "(cancel|delete|remove|clear|turn off) {every:all} [of] [my|the] {sort}",
                ],
                "zh": [
                    "(取消|删除|删掉|关掉|关闭)[{ahead}][的]{sort}",
                    "把[{ahead}][的]{sort}(取消[掉]|删除|删掉|删了|关掉|关了)",
                    "[{ahead}][的]{sort}不要了",
                    "(取消|删除|删掉|关掉|关闭){every:all}[的]{sort}",
                ],
            },
            {"every": choices({"(all|所有|全部)": True})},
            parameters=schema("sort", sort=sort, which=text("its time, or what it is about")),
            title={"en": "cancel the", "zh": "取消"},
            cues=cues,
        ),
        Tool(
            "move_alarm",
            "Give an alarm another time.",
            book.move,
            Trust.AGENT,
            {
                "en": ["(change|move|reset) (my|the) [{ahead}] alarm to {about}"],
                "zh": ["[把][{ahead}][的]闹钟(改|调)[在|到|为|成]{about}"],
            },
            understand=_with_a_time,
            is_open_ended=True,
        ),
    ]
