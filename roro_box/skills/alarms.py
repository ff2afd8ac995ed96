"""Alarms and reminders: setting, listing and cancelling them."""

import re
from dataclasses import replace
from functools import partial

from roro_box import clock
from roro_box.agenda.agenda import Agenda
from roro_box.agenda.entries import Entry, EntryKind
from roro_box.agenda.when import NoSuchTimeError, When, find_when, say_when
from roro_box.asker import GUEST, Trust
from roro_box.memory.scope import Scope
from roro_box.memory.terms import gist_of
from roro_box.outbox import Kind
from roro_box.skills.phrasing import Then, ask, listed
from roro_box.skills.planning import NO_SUCH_TIME, plan_entry, time_in, where_it_rings
from roro_box.skills.registry import (
    WILDCARD,
    Arguments,
    Reading,
    RefusalError,
    Tool,
    ToolCall,
    as_said,
    choices,
    schema,
    text,
)
from roro_box.skills.remembering import said_back
from roro_box.skills.wording import bare

SPOKEN_ENTRIES = 6
UNTIMED_WORDS = 8  # more of them with no time among them are talk, and no request

ALARM_SET = {"en": "Alarm set for {}.", "zh": "闹钟定在{}。"}
REMINDER_SET = {"en": "Reminder set for {}: {}.", "zh": "好的，{}提醒你{}。"}
WHEN = {"en": "For when?", "zh": "什么时候？"}
OF_WHAT = {"en": "What should I remind you of?", "zh": "要提醒你什么？"}
NONE_SET = {
    "alarm": {"en": "There are no alarms.", "zh": "现在没有闹钟。"},
    "reminder": {"en": "There are no reminders.", "zh": "现在没有提醒。"},
}
NO_SUCH = {"en": "I found none like that.", "zh": "我没找到这一个。"}
WHICH = {"en": "Which one: {}?", "zh": "哪一个：{}？"}
CANCELLED = {"en": "Cancelled: {}.", "zh": "取消了：{}。"}
ALL_CANCELLED = {"en": "I've cancelled all {}.", "zh": "{}个都取消了。"}

_IMPORTANT = re.compile(
    r"\W*\b(?:(?:it['’]?s|it is|this is) (?:very )?(?:important|urgent))\b|^\W*important\b\W*"
    r"|\W*这?很重要|一定要?|务必",
    re.IGNORECASE,
)
_INSISTS = re.compile(
    rf"{_IMPORTANT.pattern}|keep reminding|important reminder|重要", re.IGNORECASE
)
_LEAD_IN = re.compile(
    r"^\W*(?:(?:to|that|about|of|for|called|named)\b|一下|要|去)?\W*|\W+$", re.IGNORECASE
)
# "Remind me what a verb is" asks for an answer, and "you remind me of my aunt" for nothing.
_NO_REMINDER = re.compile(
    r"remind me,? (?:again,? )?(?:what|who|how|why|where|when|which|never)\b|提醒我?[了过的]"
    r"|(?:吗|么|呢)\W*$(?<!好吗)(?<!可以吗)",
    re.IGNORECASE,
)
_EMPTY_WORDS = re.compile(
    r"\b(?:the|my|for|at|to|an?|one|o'clock|up)\b|那个|[的在个]|起床|\W", re.IGNORECASE
)


def _parts(words: str, *, is_waking: bool) -> tuple[When | None, str]:
    found = find_when(words, clock.now(), is_waking=is_waking)
    return found or (None, words)


def _of_an_alarm(words: str) -> str:
    """After "alarm", a bare 7 is a time."""
    return f"alarm {words}" if words.isascii() else words


def _as_planned(arguments: Arguments, reading: Reading, *, is_alarm: bool) -> Arguments | None:
    """What comes before the verb must be a time, and for an alarm what follows it must hold one."""
    try:
        if "ahead" in arguments:
            when, rest = _parts(bare(arguments["ahead"]), is_waking=is_alarm)
            if not when or _EMPTY_WORDS.sub("", _IMPORTANT.sub("", rest)):
                return None
        words = bare(arguments.get("about", ""))
        if "ahead" not in arguments and len(words.split()) > UNTIMED_WORDS:
            return arguments if _parts(words, is_waking=is_alarm)[0] else None
        if is_alarm and _EMPTY_WORDS.sub("", words):
            when, rest = _parts(_of_an_alarm(words), is_waking=True)
            return arguments if when or "ahead" in arguments else None
    except NoSuchTimeError:
        pass  # the tool says so
    return arguments


def _time_answer(said: str) -> Arguments | None:
    try:
        when, rest = _parts(bare(said), is_waking=False)
    except NoSuchTimeError:
        return {"more": said}
    return {"more": bare(said)} if when and not _EMPTY_WORDS.sub("", rest) else None


def _words_of(call: ToolCall) -> str:
    asked = call.arguments
    if call.by != "grammar":
        return f"{asked['when']} {asked.get('more', '')}"
    said = [bare(asked["ahead"])] if "ahead" in asked else []
    said += [as_said(call, "about")] if "about" in asked else []
    return " ".join([asked["more"], *said] if "more" in asked else said)


class _Planner:
    def __init__(self, agenda: Agenda) -> None:
        self._agenda = agenda

    async def set_alarm(self, call: ToolCall) -> str:
        words = _words_of(call)
        found = time_in(call, _of_an_alarm(words), is_waking=True)
        if not found or not (found[0].has_time or found[0].after_s):
            return self._ask_when(call, self.set_alarm)
        named = re.search(r"(?:called|named) (.+)", found[1])
        name = call.arguments.get("name") or (named[1] if named else "")
        _, phrase = await plan_entry(self._agenda, call, "alarm", found[0], name)
        return ALARM_SET[call.language].format(phrase) + where_it_rings(self._agenda, call)

    async def set_reminder(self, call: ToolCall) -> str:
        asked = call.arguments
        if not (found := time_in(call, _words_of(call))):
            return self._ask_when(call, self.set_reminder)
        about = asked.get("text") or _LEAD_IN.sub("", _IMPORTANT.sub("", found[1]))
        if not about:
            understand = lambda said: {"text": _LEAD_IN.sub("", said)}  # noqa: E731
            return ask(call, OF_WHAT[call.language], understand, self.set_reminder)
        about = said_back(about) if call.by == "grammar" else about
        is_important = bool(asked.get("important") or _INSISTS.search(call.said))
        _, phrase = await plan_entry(
            self._agenda, call, "reminder", found[0], about, is_important=is_important
        )
        said = REMINDER_SET[call.language].format(phrase, about)
        return said + where_it_rings(self._agenda, call)

    async def tell(self, call: ToolCall) -> str:
        told = [_described(entry, call) for entry in self._visible(call)[:SPOKEN_ENTRIES]]
        said = ("。" if call.language == "zh" else ". ").join(t[0].upper() + t[1:] for t in told)
        return said + ("。" if call.language == "zh" else ".")

    async def cancel(self, call: ToolCall) -> str:
        asked, outbox = call.arguments, self._agenda.outbox
        words = " ".join(bare(asked[part]) for part in ("ahead", "about", "which") if part in asked)
        ringing = [notice for notice in outbox.insisting() if notice.kind is Kind.RING]
        if ringing and asked["sort"] == "alarm" and not words and "all" not in asked:
            await outbox.settle(*ringing)  # and it still repeats tomorrow
            return ""
        entries = self._visible(call)
        if "all" in asked:
            await self._agenda.remove(entries)
            return ALL_CANCELLED[call.language].format(len(entries))
        if not (entries := _fitting(entries, words) if words else entries):
            raise RefusalError(NO_SUCH[call.language])

        async def remove(answer: ToolCall) -> str:
            await self._agenda.remove([entry := answer.arguments["entry"]])
            return CANCELLED[answer.language].format(_described(entry, answer))

        def understand(said: str) -> Arguments | None:
            return {"entry": found[0]} if (found := _fitting(entries, bare(said))) else None

        if len(entries) == 1:
            return await remove(replace(call, arguments={"entry": entries[0]}))
        told = [_described(entry, call) for entry in entries[:SPOKEN_ENTRIES]]
        question = WHICH[call.language].format(listed(told, call.language, is_choice=True))
        return ask(call, question, understand, remove)

    def _ask_when(self, call: ToolCall, then: Then) -> str:
        if "more" in call.arguments:
            raise RefusalError(NO_SUCH_TIME[call.language])
        return ask(call, WHEN[call.language], _time_answer, then)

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


def _described(entry: Entry, call: ToolCall) -> str:
    when = entry.when if entry.when.repeats else When()
    moment = say_when(when, entry.due, clock.now(), call.language)
    return (
        f"{moment}{'，' if call.language == 'zh' else ', '}{entry.label}" if entry.label else moment
    )


def _fitting(entries: list[Entry], words: str) -> list[Entry]:
    """By their time, where "7" fits both sevens of a day, or else by what they are about."""
    try:
        when, rest = _parts(_of_an_alarm(words), is_waking=True)
    except NoSuchTimeError:
        return []
    if when and (due := when.next_after(clock.now())):
        same_day = [e for e in entries if e.due.astimezone().date() == due.date()]
        if not when.has_time:
            return same_day
        is_vague = not re.search(r"[ap] ?m\b|morning|evening|night|noon|[早晚午晨]", words)
        for hours in (24, 12)[: 1 + is_vague]:
            local = [(entry, entry.due.astimezone()) for entry in entries]
            clock_time = due.hour % hours, due.minute
            if fitting := [e for e, at in local if (at.hour % hours, at.minute) == clock_time]:
                return fitting
        return []
    wanted = gist_of(said_back(rest.removeprefix("alarm ")))
    return [entry for entry in entries if wanted and wanted <= gist_of(entry.label)]


def tools(agenda: Agenda) -> list[Tool]:
    planner = _Planner(agenda)
    when = text('in words, such as "tomorrow at 7:30 am", "every Monday at 9 pm" or "in 2 hours"')
    sort = {"enum": ["alarm", "reminder"]}
    cues = re.compile(r"alarm|remind|闹钟|提醒", re.IGNORECASE)
    return [
        Tool(
            "set_alarm",
            "Set an alarm, once or repeating.",
            planner.set_alarm,
            Trust.AGENT,
            {
                "en": [
                    "[{ahead}] (set|create|make|add|put on|i need) [me] "
                    "[an|the|my|a|another] alarm [{about}]",
                    "(set|create) [an|a] {ahead} alarm",
                    "[{ahead}] (wake|get) (me|us) up [{about}]",
                    "[{ahead}] wake (me|us) {about}",
                    "alarm (for|at) {ahead}",
                ],
                "zh": [
                    "[{ahead}](设|设置|设定|定|订|上)[一][个][{about}](闹钟|闹铃)",
                    "(设|设置|设定|定|订)[一][个](闹钟|闹铃){about}",
                    "[把]闹钟(定|设|调)[在|到|为|成]{about}",
                    "{ahead}(叫|喊)[醒](我|我们)[起床|起来]",
                ],
            },
            {"ahead": WILDCARD, "about": WILDCARD},
            understand=partial(_as_planned, is_alarm=True),
            parameters=schema("when", when=when, name=text("only if it was given one", 40)),
            title={"en": "set an alarm", "zh": "定闹钟"},
            cues=re.compile(r"alarm|\bwake\b|(?:be|get) up\b|闹钟|叫醒|叫我|起床", re.IGNORECASE),
            is_open_ended=True,
        ),
        Tool(
            "set_reminder",
            "Remind someone of something. An important one repeats until it is acknowledged.",
            planner.set_reminder,
            Trust.AGENT,
            {
                "en": [
                    "[{ahead}] [don't forget to|remember to] "
                    "(remind|keep reminding) (me|us) {about}",
                    "(it's important|important) remind (me|us) {about}",
                    "(set|create|add|make) [me] [a|an] [important] reminder [{about}]",
                ],
                "zh": [
                    "[{ahead}][记得|别忘了|一定要|务必]提醒(我|我们){about}",
                    "{ahead}提醒我",
                    "(设|设置|加|添加)[一][个][重要][的]提醒[{about}]",
                ],
            },
            unless=_NO_REMINDER,
            understand=partial(_as_planned, is_alarm=False),
            parameters=schema(
                "when",
                "text",
                when=when,
                text=text("what to say", 300),
                important={"type": "boolean"},
            ),
            title={"en": "set a reminder", "zh": "设提醒"},
            cues=re.compile(r"remind|forget|提醒|别忘", re.IGNORECASE),
            is_open_ended=True,
        ),
        Tool(
            "list_alarms",
            "List the alarms or the reminders.",
            planner.tell,
            Trust.AGENT,
            {
                "en": [
                    "(list|read|show|check|what are) [me] [all] [my|the] {sort}",
                    "(what|which) {sort} (do i have|are set|are there|have i [got|set])",
                    "(do i have|are there|is there) (any|an|a) {sort} [set]",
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
            planner.cancel,
            Trust.AGENT,
            {
                "en": [
                    "(cancel|delete|remove|clear|turn off) [my|the] [{ahead}] {sort} "
                    "[(for|at|to|about) {about}]",
                    "(cancel|delete|remove|clear|turn off) {every:all} [of] [my|the] {sort}",
                ],
                "zh": [
                    "(取消|删除|删掉|关掉|关闭)[{ahead}][的]{sort}",
                    "把[{ahead}][的]{sort}(取消|删除|删掉|关掉|关了)",
                    "(取消|删除|删掉|关掉|关闭){every:all}[的]{sort}",
                ],
            },
            {"every": choices({"(all|所有|全部)": True})},
            parameters=schema("sort", sort=sort, which=text("its time, or what it is about")),
            title={"en": "cancel the", "zh": "取消"},
            cues=cues,
        ),
    ]
